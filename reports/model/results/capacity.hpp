// The result of the `capacity` probe.
#pragma once

#include "database/modelled_volume.hpp"
#include "reports/model/commands/sizing.hpp"
#include "reports/model/figure.hpp"
#include "reports/model/results/sweep.hpp"

namespace walprobe {

// The fewest commits from which a step can give a p99.
constexpr double kFewestStepCommits = 270;
// With this share of the CPUs in use, a miss does not show that the disk reached its limit.
constexpr double kBusyProcessors = 0.7;

// Pages that waited in the kernel's cache for a checkpoint's sync.
struct Burst {
  std::uint64_t bytes = 0;
  std::uint64_t replayed_bytes = 0;  // Less than `bytes` in older reports, which wrote a part.
  Seconds sync{};
  std::optional<double> operations;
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
  double reads_per_second = 0;  // These reads also count in `data`.
  double syncs_per_second = 0;
  std::optional<Micros> longest_sync;
  double cpu_share = 0;  // The busy share of the CPUs that walprobe may use.
  Seconds stalled{};
  // The limit that an Amazon EBS volume says throttled it, such as volume_iops.
  std::optional<std::string> throttled_by;
  std::optional<Burst> burst;
  std::optional<Micros> read_p99;  // Of the reads that no commit waits for.
  std::optional<Seconds> duration;
  bool is_long = false;
  std::optional<Micros> cpu_wait;  // The p99 of how late an idle client woke for its commit.

  // The time spent creating WAL segments, during which no commit could finish.
  std::optional<Seconds> making_segments;

  // A p99 allows commits to be late for 1% of the step. These two tell whether the burst's sync, or
  // creating segments, used up half of that or more.
  bool has_long_burst() const { return burst && burst->sync >= duration.value_or(0s) / 200; }
  bool has_slow_segments() const { return duration && making_segments >= *duration / 200; }
};

enum class LimitedBy {
  sync_latency,
  iops,
  bandwidth,
  cgroup_io,
  cpu,
  other_io,
  stalls,
  unknown,
  clients
};
constexpr auto names_of(LimitedBy) {
  return names("sync_latency", "iops", "bandwidth", "cgroup_io", "cpu", "other_io", "stalls",
               "unknown", "clients");
}
// "slow syncs"
std::string describe(LimitedBy limit);
constexpr LimitedBy if_unknown(LimitedBy) { return LimitedBy::unknown; }

enum class WhichDisk { wal, data };
constexpr auto names_of(WhichDisk) { return names("wal", "data"); }

// Only earlier releases wrote `too_close`. When such a report is read, its answer is worked out
// again.
enum class Enough { yes, no, too_close, unproven };
constexpr auto names_of(Enough) { return names("yes", "no", "too_close", "unproven"); }

// The disk was slower later in the run than when the search found its capacity.
struct Slowed {
  double before_per_second = 0;  // The capacity that the search found.
  double share = 0;              // The share of its speed that the disk kept. 0 if not known.
};

struct CapacityResult {
  Outcome outcome;
  DatabaseModel workload;
  SyncMethod method = SyncMethod::fdatasync;
  Micros target_p99{};
  std::optional<Seconds> writeback;          // How long the kernel keeps a page dirty.
  std::optional<double> commits_per_second;  // Null if no rate met the target.
  std::optional<Interval> ci95;
  bool at_least = false;     // The search ended before it found the disk's limit.
  bool out_of_time = false;  // Time ran out with no pass, and with lower rates untried.
  bool confirmed = false;    // A long step confirmed the capacity.
  // The estimated capacity under the less demanding interpretation of the capture.
  std::optional<double> cheaper_per_second;
  // These two are null for the built-in workload, which has no rate of its own.
  std::optional<double> headroom;
  std::optional<Latency> latency;

  std::optional<Micros> sync_time;  // One commit's sync on the idle disk.
  DiskUse wal_ceiling;
  std::optional<DiskUse> data_ceiling;  // If the pages are on another disk.
  std::vector<CapacityStep> steps;      // In the order in which they ran.

  // With --workload, the steps run with these changes to the run's settings.
  std::vector<SettingValue> changes;
  // A long step without the changes, at the required rate.
  std::optional<CapacityStep> unchanged;
  std::optional<double> unchanged_per_second;  // The estimated capacity without the changes.
  std::vector<Sweep> sweeps;                   // Only in the reports of earlier releases.

  // The advice fills in the fields below.
  LimitedBy limited_by = LimitedBy::unknown;
  std::optional<double> limit_per_second;
  std::optional<WhichDisk> limiting_disk;  // With two disks, the one that reached its limit.
  std::string explanation;
  std::string remedy;
  std::optional<Split> split;
  std::optional<Slowed> slowed;  // The capacity, its interval and the headroom are then lowered.
  std::optional<Doubt> doubt;
  std::optional<std::string> no_room;
  std::optional<Enough> enough;  // Null for the built-in workload.
  bool enough_is_close = false;  // Noise could have given the other answer.
  std::optional<Doubt> why_unproven;
  std::optional<double> required_headroom;
  std::optional<std::string> untested;  // Why the real load may be heavier than the test load.
  std::optional<VolumeNeed> needs;
  bool enough_needs_changes = false;

  // The highest rate that is known to pass with the run's own settings. Infinite if no changes were
  // made, because every step then used those settings.
  double most_without_changes() const {
    if (changes.empty()) return HUGE_VAL;
    return unchanged && unchanged->met ? unchanged->offered_per_second : 0;
  }
};

// The step that shows what limits the capacity: the lowest rate above the capacity that missed or,
// if none missed, the highest rate. Long steps are preferred. Null if there are no steps.
const CapacityStep* bounding_step(const CapacityResult& result);
// The share of the CPUs that `step` needed. A step that was stopped early can show less CPU use
// than a lower rate that passed, so those rates count too.
double processors_needed(const CapacityResult& result, const CapacityStep& step);
// Whether waiting for a CPU explains the step's miss. Such a miss says nothing about the disk.
bool was_starved(const CapacityResult& result, const CapacityStep& step);
// The step's p99 as a share of the target. It is above 1 if the step missed, for whatever reason.
double strain_of(const CapacityResult& result, const CapacityStep& step);
// True if no rate passed, but the disk is not shown to be at fault: time ran out, or the CPUs were
// busy.
bool is_unsettled(const CapacityResult& result);
void name_figures(const CapacityResult& result, Figures& figures);

}  // namespace walprobe
