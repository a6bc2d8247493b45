// The workload file that `capture` writes, with its findings and its advice.
#pragma once

#include <span>

#include "postgres/server_log.hpp"
#include "postgres/server_sample.hpp"
#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// Turns the checkpoint lines of a server's logs into a workload.
// Throws UsageError if the log has no checkpoint.
WorkloadFile workload_of(const ServerLog& log, std::optional<double> commits_per_second);

// A finding about log lines that could not be read or were left out. Null if there are none.
std::optional<Finding> unread_lines_finding(const ServerLog& log);

// Turns samples of a server's counters into a workload.
// `samples` are in time order. `missed` counts the samples that could not be taken.
WorkloadFile workload_of(std::span<const ServerSample> samples, const ServerSettings& shown,
                         unsigned missed);

// Any disk syncs fewer pages than this within a second, so a longer sync has another cause.
constexpr std::uint64_t kLargeCheckpointPages = 1000;
// The hint for the longest checkpoint sync in `log`, which must have a checkpoint.
std::string cure_for_long_sync(const ServerLog& log);

}  // namespace walprobe::advice
