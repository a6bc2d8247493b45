// The result of the `capacity` probe.
#pragma once

#include "database/modelled_volume.hpp"
#include "reports/model/commands/sizing.hpp"
#include "reports/model/figure.hpp"
#include "reports/model/results/sweep.hpp"

namespace walprobe {

// Commits that a p99 needs.
constexpr double kFewestStepCommits = 270;
// With this share of the processors in use, a miss does not show that the disk gave way.
constexpr double kBusyProcessors = 0.7;

// Pages that waited in the kernel's cache for a checkpoint's sync.
struct Burst {
  std::uint64_t bytes = 0;
  std::uint64_t replayed_bytes = 0;  // Fewer in older reports, which played only a part.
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
  double reads_per_second = 0;  // They are in `data` too.
  double syncs_per_second = 0;
  std::optional<Micros> longest_sync;
  double cpu_share = 0;  // Of the processors that walprobe may use.
  Seconds stalled{};
  // The limit that an Amazon EBS volume says it was held to: volume_iops, instance_bandwidth...
  std::optional<std::string> throttled_by;
  std::optional<Burst> burst;
  std::optional<Micros> read_p99;  // Of the reads that no commit waits for.
  std::optional<Seconds> duration;
  bool is_long = false;
  std::optional<Micros> cpu_wait;  // The p99 of how late a free client woke for its commit.

  std::optional<Seconds> making_segments;  // No commit could end meanwhile.

  // Its sync takes half of the hundredth of the time that a p99 allows, or more.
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
constexpr LimitedBy if_unknown(LimitedBy) { return LimitedBy::unknown; }

enum class WhichDisk { wal, data };
constexpr auto names_of(WhichDisk) { return names("wal", "data"); }

// `too_close` is only in the reports of earlier releases, and is ruled anew when one is read.
enum class Enough { yes, no, too_close, unproven };
constexpr auto names_of(Enough) { return names("yes", "no", "too_close", "unproven"); }

// The disk was slower later in the run than when the search found its capacity.
struct Slowed {
  double before_per_second = 0;  // What the search found.
  double share = 0;              // Of its speed that the disk kept. 0 if that is not known.
};

struct CapacityResult {
  Outcome outcome;
  DatabaseModel workload;
  SyncMethod method = SyncMethod::fdatasync;
  Micros target_p99{};
  std::optional<Seconds> writeback;          // How long the kernel keeps a page dirty.
  std::optional<double> commits_per_second;  // Null if no rate met the target.
  std::optional<Interval> ci95;
  bool at_least = false;     // The search ended before the disk did.
  bool out_of_time = false;  // No rate had held by then, and lighter ones were not tried.
  bool confirmed = false;    // By a long step.
  std::optional<double> cheaper_per_second;  // Under the cheaper reading of the capture. Modelled.
  // These two are null for the built-in workload, which has no rate of its own.
  std::optional<double> headroom;
  std::optional<Latency> latency;

  std::optional<Micros> sync_time;  // Of one commit on the quiet disk.
  DiskUse wal_ceiling;
  std::optional<DiskUse> data_ceiling;  // If the pages are on another disk.
  std::vector<CapacityStep> steps;      // In the order in which they ran.

  // With --workload, the steps are played with these changes to the run's settings.
  std::vector<SettingValue> changes;
  std::optional<CapacityStep> unchanged;       // A long step without them, at the required rate.
  std::optional<double> unchanged_per_second;  // The capacity without them. Modelled.
  std::vector<Sweep> sweeps;                   // Only in the reports of earlier releases.

  // From the advice.
  LimitedBy limited_by = LimitedBy::unknown;
  std::optional<double> limit_per_second;
  std::optional<WhichDisk> gave_way;  // If there are two.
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
  std::optional<std::string> unplayed;  // Why the database may ask for more than was played.
  std::optional<VolumeNeed> needs;
  bool enough_needs_changes = false;

  // The rate that the disk was seen to hold with the run's own settings.
  double most_without_changes() const {
    if (changes.empty()) return HUGE_VAL;
    return unchanged && unchanged->met ? unchanged->offered_per_second : 0;
  }
};

// The lightest step above the capacity that missed; or, if none did, the heaviest. It is a long one
// if there are any. Null without steps.
const CapacityStep* bounding_step(const CapacityResult& result);
// The share of the processors that this step needed. One that was given up may show less than a
// lighter one that held.
double processors_needed(const CapacityResult& result, const CapacityStep& step);
// Whether waiting for a processor explains the step's miss, which then says nothing of the disk.
bool was_starved(const CapacityResult& result, const CapacityStep& step);
// The step's p99 as a share of the target. It is above 1 if the step missed, for whatever reason.
double strain_of(const CapacityResult& result, const CapacityStep& step);
// No rate held, and yet the disk may hold one.
bool is_unsettled(const CapacityResult& result);
void name_figures(const CapacityResult& result, Figures& figures);

}  // namespace walprobe
