// Runs a cycle in simulated time on a modelled volume, which has only a latency, a cap on
// operations and a cap on bytes.
#pragma once

#include <algorithm>
#include <cmath>

#include "database/cycle.hpp"

namespace walprobe {

// Operations and bytes per second: either the load on a disk, or the disk's caps. A null cap means
// no limit.
struct DiskUse {
  std::optional<double> operations;
  std::optional<double> bytes;
};

inline DiskUse sum_of(const DiskUse& one, const DiskUse& other) {
  return {one.operations.value_or(0) + other.operations.value_or(0),
          one.bytes.value_or(0) + other.bytes.value_or(0)};
}
// The seconds that a disk with these `caps` needs to do `work`.
inline double seconds_for(const DiskUse& work, const DiskUse& caps) {
  return std::max(work.operations.value_or(0) / caps.operations.value_or(HUGE_VAL),
                  work.bytes.value_or(0) / caps.bytes.value_or(HUGE_VAL));
}

// Shares of a disk's work. The first three add up to 1.
struct Split {
  double wal = 0;
  double page_writes = 0;
  double reads = 0;
  std::optional<double> new_segments;  // This share is part of `wal`.
  std::optional<double> bursts;        // This share is part of `page_writes`.
};

namespace database {

// A volume serves requests in the order in which they arrive.
struct Volume {
  DiskUse caps;
  // How many seconds of unused allowance each cap can save up for a burst.
  Seconds operations_saved{};
  Seconds bytes_saved{};
};

struct Storage {
  Micros latency{};  // The time of one sync, and also of one read.
  Volume wal;
  std::optional<Volume> data;  // Set if the tables are on a different volume from the WAL.
  // vm.dirty_background_bytes, if it is low enough to start writeback before the sync phase does.
  std::optional<std::uint64_t> dirty_limit_bytes;
};

// Whether commits and reads keep their p99 within `target`, and every checkpoint meets its
// deadline. The volumes start with no allowance saved up.
bool holds(const Storage& storage, const TestPeriod& period, Micros target);
// What the WAL's volume was busy with when commits or reads were late. Null if the volume's caps
// made none of them late.
std::optional<Split> split_of_lateness(const Storage& storage, const TestPeriod& period,
                                       Micros target);

// Whether a commit that waits for a row lock could miss the target. A commit may wait for two
// syncs, and for two more if it first waits for another transaction's lock. No counter shows how
// many commits would do that on a slower disk, so lock waits are not part of the test.
inline bool lock_wait_exceeds_target(Micros sync_time, Micros target) {
  return 4 * sync_time > target;
}

// The mean load that a cycle puts on a disk, divided by purpose.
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
