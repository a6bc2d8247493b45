// How many reads a scan should keep in flight, on one host or on all of a fleet. docs/settings.md
// gives the rules.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// A depth that gets this share of a deeper one's speed is as good. The choice of the best depth and
// the choice to change a setting share this bar, since reruns can disagree at each bar there is.
inline constexpr double kMostOfTheSpeed = 0.85;

// Null if the report's reads cannot carry advice.
std::optional<ScanHost> scan_host_of(const Report& report);

struct ScanAdvice {
  std::vector<AdvisedSetting> settings;
  std::optional<std::string> with_version;  // What naming a version would add.
};

// Without `major`, it gives only settings that every version takes.
ScanAdvice advise_on_scans(const std::vector<ScanHost>& hosts, std::optional<unsigned> major);

}  // namespace walprobe::advice
