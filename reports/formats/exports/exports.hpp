// The formats that other programs read.
#pragma once

#include "reports/model/commands/comparison.hpp"
#include "reports/model/commands/fleet.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::formats {

// RFC 4180. The columns are the JSON's keys, with a dot between those of nested objects.

// One row for each row of each probe, or for the probe itself if it has none.
std::string csv_of(const Report& report);
std::string csv_of(const Check& check);
std::string csv_of(const Comparison& comparison);
std::string csv_of(const Fleet& fleet);

// JUnit XML as GitLab and Jenkins read it: `failure` for a missed limit, `error` for no
// measurement.
std::string junit_of(const Check& check);
std::string junit_of(const Comparison& comparison);
std::string junit_of(const Fleet& fleet);

// For node_exporter's textfile collector: gauges in base units, with no timestamps and no host
// label.
std::string prometheus_of(const Report& report);
std::string prometheus_of(const Check& check);

// Parses "2026-01-31T12:00:00Z", or "...T13:00:00.000+01:00" as PowerShell rewrites it.
std::optional<double> unix_time(std::string_view text);

}  // namespace walprobe::formats
