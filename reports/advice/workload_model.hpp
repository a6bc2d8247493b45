// From what was seen of a database to what a replay of it needs.
#pragma once

#include "reports/model/database_workload.hpp"
#include "reports/model/workload_file.hpp"

namespace walprobe::advice {

// Throws a UsageError that names `source`, for a figure that is missing or impossible.
DatabaseWorkload model_of(const WorkloadFile& file, const std::string& source);
// Those of the server's settings that shape its I/O. Throws UsageError.
void apply_server_settings(const WorkloadFile& file, Settings& settings);

// Adds the advice for max_wal_size, and the findings that follow from the figures and settings.
// `wal_per_second` is the peak with the padding of switched segments, which counts towards the
// limit.
void advise_on(WorkloadFile& file, std::optional<double> wal_per_second,
               bool keeps_two_checkpoints = false);

}  // namespace walprobe::advice
