// Plays a cycle in simulated time, on a volume that is only a latency and two caps.
#pragma once

#include <algorithm>
#include <cmath>

#include "database/cycle.hpp"

namespace walprobe {

// Per second: what was asked of a disk, or the most that it gives. A null cap is no limit.
struct DiskUse {
  std::optional<double> operations;
  std::optional<double> bytes;
};

inline DiskUse sum_of(const DiskUse& one, const DiskUse& other) {
  return {one.operations.value_or(0) + other.operations.value_or(0),
          one.bytes.value_or(0) + other.bytes.value_or(0)};
}
// The seconds that a disk with these caps needs for that much.
inline double seconds_for(const DiskUse& work, const DiskUse& caps) {
  return std::max(work.operations.value_or(0) / caps.operations.value_or(HUGE_VAL),
                  work.bytes.value_or(0) / caps.bytes.value_or(HUGE_VAL));
}

// Shares of a disk's work. The first three add up to 1.
struct Split {
  double wal = 0;
  double page_writes = 0;
  double reads = 0;
  std::optional<double> new_segments;  // Among `wal`.
  std::optional<double> bursts;        // Among `page_writes`.
};

namespace database {

// Requests are served in the order in which they come.
struct Volume {
  DiskUse caps;
  // For how long each cap's allowance can be saved up.
  Seconds operations_saved{};
  Seconds bytes_saved{};
};

struct Storage {
  Micros latency{};  // Of a sync, and of a read.
  Volume wal;
  std::optional<Volume> data;  // If the pages have a volume of their own.
  // vm.dirty_background_bytes, if it is so small that it ends a page's wait in the kernel's cache.
  std::optional<std::uint64_t> dirty_limit_bytes;
};

// Whether the commits and the reads keep their p99 within the target, and the checkpoints their
// deadline. The volumes begin with nothing saved up.
bool holds(const Storage& storage, const Stretch& stretch, Micros target);
// What the volume was busy with while they were late. Null if it never made them so.
std::optional<Split> split_of_lateness(const Storage& storage, const Stretch& stretch,
                                       Micros target);

// A commit may wait for two syncs, and one that waits for another's row lock for two more. No
// counter shows how many would do that on a slower disk, so they are not played.
inline bool lock_wait_misses(Micros sync_time, Micros target) { return 4 * sync_time > target; }

// What the cycle asks for on average, by what it is for.
struct Demand {
  DiskUse wal;
  DiskUse page_writes;
  DiskUse reads;

  DiskUse data() const { return sum_of(page_writes, reads); }
  DiskUse all() const { return sum_of(wal, data()); }
};
Demand demand_of(const Cycle& cycle, Micros sync_time);

}  // namespace database

}  // namespace walprobe
