// The result of the `capacity` probe.
#pragma once

#include "reports/model/database_workload.hpp"
#include "reports/model/figure.hpp"
#include "reports/model/sweep.hpp"

namespace walprobe {

// Per second: what a step asked of a disk, or the most that the disk gave. Null where that was more
// than the processors could ask for.
struct DiskUse {
  std::optional<double> operations;
  std::optional<double> bytes;
};

struct GrowthBurst {
  std::uint64_t bytes = 0;
  std::uint64_t replayed_bytes = 0;  // Fewer where space or time was short.
  Seconds sync{};                    // For all the bytes.
};

struct CapacityStep {
  double offered_per_second = 0;
  double achieved_per_second = 0;
  Latency latency;
  bool checkpoint_in_time = true;
  bool reads_in_time = true;
  bool met = false;
  DiskUse wal;
  DiskUse data;
  double reads_per_second = 0;  // They are in `data` too.
  double syncs_per_second = 0;
  std::optional<Micros> longest_sync;
  double cpu_share = 0;  // Of the processors that walprobe may use.
  Seconds stalled{};
  // The limit that an Amazon EBS volume says it was held to: volume_iops, instance_bandwidth...
  std::optional<std::string> throttled_by;
  std::optional<GrowthBurst> growth;  // If there is one, `latency` allows for it.
};

enum class Limit { sync_latency, iops, bandwidth, cgroup_io, cpu, other_io, stalls, unknown };
constexpr auto names_of(Limit) {
  return names("sync_latency", "iops", "bandwidth", "cgroup_io", "cpu", "other_io", "stalls",
               "unknown");
}
constexpr Limit if_unknown(Limit) { return Limit::unknown; }

enum class WhichDisk { wal, data };
constexpr auto names_of(WhichDisk) { return names("wal", "data"); }

struct CapacityResult {
  Outcome outcome;
  DatabaseWorkload workload;
  SyncMethod method = SyncMethod::fdatasync;
  Micros target_p99{};
  std::optional<double> commits_per_second;  // Null if no rate met the target.
  std::optional<Interval> ci95;
  bool at_least = false;  // The search ended before the disk did.
  // These two are null for the built-in workload, which has no rate of its own.
  std::optional<double> headroom;
  std::optional<Latency> latency;

  std::optional<Micros> sync_time;  // Of one commit on the quiet disk.
  DiskUse wal_ceiling;
  std::optional<DiskUse> data_ceiling;  // If the pages are on another disk.
  std::vector<CapacityStep> steps;      // In the order in which they ran.

  std::vector<Sweep> sweeps;  // With --workload, where a setting could matter.

  // From the advice.
  Limit limited_by = Limit::unknown;
  std::optional<double> limit_per_second;
  std::optional<WhichDisk> gave_way;  // If there are two.
  std::string explanation;
  std::string remedy;
};

// The lightest step above the capacity that missed; or, if none did, the heaviest. Null without
// steps.
const CapacityStep* bounding_step(const CapacityResult& result);
void name_figures(const CapacityResult& result, Figures& figures);

}  // namespace walprobe
