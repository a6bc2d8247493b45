// How many reads a scan should keep in flight, on one host or on all of a fleet. docs/settings.md
// outlines the rules.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// A depth that reaches this share of a larger depth's speed counts as equally good. Choosing the
// best depth and deciding to change a setting use the same threshold, because each extra threshold
// is one more place where two runs can disagree.
inline constexpr double kMostOfTheSpeed = 0.85;

// Null if the report's read measurements are not reliable enough to base advice on.
std::optional<ScanHost> scan_host_of(const Report& report);

struct ScanAdvice {
  std::vector<AdvisedSetting> settings;
  std::optional<std::string> with_version;  // What naming a version would add.
};

// Without `major`, only settings that every version accepts are advised.
ScanAdvice advise_on_scans(const std::vector<ScanHost>& hosts, std::optional<unsigned> major);

}  // namespace walprobe::advice
