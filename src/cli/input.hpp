// Saved results that commands read. Each throws a UsageError that names the file and the cause.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::cli {

// What to call a path in messages: "-" is standard input.
std::string source_name(const std::string& path);
Report load_report(const std::string& path);
// Refuses a workload whose figures cannot be tested.
WorkloadFile load_workload(const std::string& path);

}  // namespace walprobe::cli
