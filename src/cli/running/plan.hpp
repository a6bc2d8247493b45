// What a run will do, settled before anything is written.
#pragma once

#include "cli/running/probe_table.hpp"
#include "os/targets/raw_device.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::cli {

// Limits the wear on a very fast disk, where the time limit alone would allow too many writes.
constexpr std::uint64_t kWriteLimitBytesPerSecond = 512 * kMiB;

struct PlannedProbe {
  const Probe* probe = nullptr;
  Seconds time{};
  std::optional<std::string> missing;  // Why it will be skipped.
  Seconds least_time{};                // It has this much even if earlier probes overran.
};

struct Plan {
  RunRecord run;
  std::vector<PlannedProbe> probes;
  Target target;
  std::optional<Target> data_target;
  Policy limits;                                // The report is checked against these.
  std::shared_ptr<const os::RawDevice> device;  // Claimed already, if the target is one.
};

// Throws UsageError unless it is a writable directory that no running server uses.
void check_directory(const std::string& path, bool allow_live);

// Fills in `probes` and `named_probes` from names that may include `default` and `all`.
void select_probes(RunOptions& options, const std::vector<std::string>& names);

// A time of zero in the options becomes the sum of the probes' own. Throws UsageError for a target
// that is refused, and MeasureError if a probe that was asked for by name cannot run.
Plan make_plan(RunRecord run, const Policy& limits);

// The smaller of --max-size and half the free space. On a raw device, the region.
std::uint64_t scratch_space(const RunRecord& run);
// The bytes that a probe may write if it gets `time` of the run's time.
std::uint64_t write_limit(const RunOptions& options, Seconds time);

// The most bytes that the plan's first `probes` probes can write.
std::uint64_t most_written(const Plan& plan, std::size_t probes, std::uint64_t space_bytes);

}  // namespace walprobe::cli
