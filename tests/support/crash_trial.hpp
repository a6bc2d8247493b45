// One seeded crash: clients commit and checkpoints run until the power goes, and then recovery is
// held to all that was acknowledged.
#pragma once

#include "checkpoint/schedule.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/thorough.hpp"
#include "wal/log.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::testing {

struct CrashTrial {
  std::uint64_t seed = 0;
  unsigned clients = 1;
  std::uint64_t largest_commit_bytes = 512;
  std::uint64_t calls_before_crash = 0;
  wal::LogOptions log;
  wal::SegmentOptions segments;
  const checkpoint::Schedule* schedule = nullptr;
  bool full_page_writes = true;

  // To put another store under the log. By default, segment files.
  std::function<std::unique_ptr<wal::LogStore>(FakeDisk&)> make_store;
  std::function<std::unique_ptr<wal::LogSource>(FakeDisk&)> make_source;
  // To break the disk, and see that the trial notices.
  std::function<bool(const DiskCall&)> ignores_sync;
};

// Every choice drawn from the seed: 1 to 16 clients, each method, write path, number of slots and
// schedule, and rings and segments small enough to wrap, fill and be recycled.
CrashTrial draw_crash_trial(std::uint64_t seed);

struct CrashOutcome {
  std::optional<std::string> violation;
  std::uint64_t acknowledged = 0;
  std::uint64_t checkpoints = 0;
  std::uint64_t repaired_pages = 0;
  std::uint64_t ring_full_writes = 0;
};

CrashOutcome run_crash_trial(const CrashTrial& trial);

// How many of that many trials to run now.
inline std::uint64_t crash_trials_of(std::uint64_t all) { return thorough() ? all : all / 3; }

}  // namespace walprobe::testing
