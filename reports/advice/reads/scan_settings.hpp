// How many reads a scan should keep in flight, on one host or on all of a fleet. docs/settings.md
// gives the rules.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// A deeper queue is advised only for this much more speed.
inline constexpr double kWorthRaising = 1.25;

// Null if the report's reads cannot carry advice.
std::optional<ScanHost> scan_host_of(const Report& report);

struct ScanAdvice {
  std::vector<AdvisedSetting> settings;
  std::optional<std::string> with_version;  // What naming a version would add.
};

// Without `major`, it gives only settings that every version takes.
ScanAdvice advise_on_scans(const std::vector<ScanHost>& hosts, std::optional<unsigned> major);

}  // namespace walprobe::advice
