// How many reads a scan should keep in flight, on one host or on all of a fleet. docs/settings.md
// gives the rules.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// Null if the report's reads cannot carry advice.
std::optional<ScanHost> scan_host_of(const Report& report);

struct ScanAdvice {
  std::vector<AdvisedSetting> settings;
  std::vector<std::string> left_out;        // What one host needs would slow another.
  std::optional<std::string> with_version;  // What naming a version would add.
};

// Without `major`, it gives only settings that every version takes.
ScanAdvice advise_on_scans(const std::vector<ScanHost>& hosts, std::optional<unsigned> major);

}  // namespace walprobe::advice
