// The one table of probes. A row needs a `measure` under probes/, a `name_figures` beside its
// result, a `list_keys` in reports/json and a `section_of` in reports/formats/sections. Each is
// found by the type of the result.
#pragma once

#include "reports/model/results/alignment.hpp"
#include "reports/model/results/cache.hpp"
#include "reports/model/results/capacity.hpp"
#include "reports/model/results/checkpoint.hpp"
#include "reports/model/results/filesystem.hpp"
#include "reports/model/results/fio.hpp"
#include "reports/model/results/insertion.hpp"
#include "reports/model/results/load.hpp"
#include "reports/model/results/methods.hpp"
#include "reports/model/results/postgres.hpp"
#include "reports/model/results/reads.hpp"
#include "reports/model/results/recovery.hpp"
#include "reports/model/results/rotation.hpp"
#include "reports/model/results/segments.hpp"
#include "reports/model/results/sizes.hpp"
#include "reports/model/results/sustained.hpp"
#include "reports/model/results/watch.hpp"
#include "reports/model/results/writer.hpp"

namespace walprobe {

// Probes that were not asked for are absent.
struct Probes {
  std::optional<MethodsResult> methods;
  std::optional<SizesResult> sizes;
  std::optional<AlignmentResult> alignment;
  std::optional<CacheResult> cache;
  std::optional<LoadResult> load;
  std::optional<PostgresResult> postgres;
  std::optional<FioResult> fio;
  std::optional<WriterResult> writer;
  std::optional<InsertionResult> insertion;
  std::optional<CheckpointResult> checkpoint;
  std::optional<SustainedResult> sustained;
  std::optional<RotationResult> rotation;
  std::optional<CapacityResult> capacity;
  std::optional<WatchResult> watch;
  std::optional<RecoveryResult> recovery;
  std::optional<FilesystemResult> filesystem;
  std::optional<ReadsResult> reads;
  std::optional<SegmentsResult> segments;
};

struct ProbeFacts {
  static constexpr unsigned kDefault = 1;
  static constexpr unsigned kRaw = 2;      // It needs no file system.
  static constexpr unsigned kLeading = 4;  // Its tables are printed first.
  // Under a given --time, the probes that borrow have only what the one that lends can spare.
  static constexpr unsigned kLends = 8;
  static constexpr unsigned kBorrows = 16;
  // Every run in a directory begins with it. It is brief, and has no share of --time.
  static constexpr unsigned kAlways = 32;
  // A default run with a workload adds it on btrfs and ZFS.
  static constexpr unsigned kForCopyOnWrite = 64;

  std::string_view name;
  // Lower stages run first. Later probes use what `alignment` and `cache` found, and run under the
  // method that `methods` and `postgres` lead to.
  unsigned stage;
  Seconds time;
  unsigned traits;
  std::string_view question;
  unsigned files = 40;          // The most files that the probe creates.
  Seconds time_for_workload{};  // If it has one, it runs the workload, for this long.
  double p99_share = 0;         // Of its time, what its shortest row at a fixed rate gets.

  constexpr bool is(unsigned trait) const { return (traits & trait) != 0; }
};

// Calls `visit(member, facts)` for each, in the order of the JSON. CSV's columns follow that order,
// so new rows go last.
void for_each_probe(auto visit) {
  constexpr unsigned kDefault = ProbeFacts::kDefault;
  constexpr unsigned kRaw = ProbeFacts::kRaw;
  constexpr unsigned kLeading = ProbeFacts::kLeading;
  const auto row = [&](auto member, ProbeFacts facts) { visit(member, facts); };
  row(&Probes::methods, {"methods", 3, 15s, kDefault | kLeading | ProbeFacts::kLends,
                         "Commit rate and latency of each wal_sync_method"});
  row(&Probes::sizes,
      {"sizes", 4, 3s, kDefault | kRaw, "The cost of writing and syncing 16 kB in 1 to 16 pieces"});
  row(&Probes::alignment,
      {"alignment", 1, 0.5s, kDefault | kRaw, "Is O_DIRECT honoured, and at which alignment?"});
  row(&Probes::cache, {"cache", 2, 2.5s, kDefault | kRaw,
                       "Is there a write cache, and do flushes get through it?"});
  row(&Probes::load,
      {"load", 6, 9s, kDefault | kLeading,
       "Latency at a fixed rate: idle, in a checkpoint, under other I/O", 40, 0s, 0.165});
  row(&Probes::postgres,
      {"postgres", 5, 50s, 0, "Commit rate and latency of a real PostgreSQL server", 1200});
  row(&Probes::fio, {"fio", 8, 12s, 0, "Does fio agree with these timings?"});
  row(&Probes::writer,
      {"writer", 8, 60s, 0, "Which write path, commit_delay, wal_buffers and recycling are best?"});
  row(&Probes::insertion,
      {"insertion", 8, 30s, 0, "What limits WAL inserts: the lock, the CPU or the disk?"});
  row(&Probes::checkpoint,
      {"checkpoint", 8, 120s, 0, "Which checkpoint schedule disturbs commits least?", 300});
  row(&Probes::sustained,
      {"sustained", 8, 60s, 0, "Does the disk slow down under sustained writes?"});
  row(&Probes::rotation,
      {"rotation", 8, 20s, kRaw, "Platter geometry, and what a rotation-timed log would reach"});
  row(&Probes::capacity,
      {"capacity", 7, 17s, kDefault | kLeading | ProbeFacts::kBorrows,
       "What database load can the disk sustain, and what limits it?", 40, 190s});
  row(&Probes::recovery,
      {"recovery", 8, 20s, 0, "How long does a restart after a crash take?", 140, 20s});
  row(&Probes::filesystem, {"filesystem", 0, 1s, kDefault | ProbeFacts::kAlways,
                            "Can a cluster be made and run here? Always run", 12});
  row(&Probes::reads, {"reads", 7, 6s, kDefault | kRaw | kLeading | ProbeFacts::kBorrows,
                       "Cold random reads by queue depth, with and without commits"});
  row(&Probes::segments, {"segments", 8, 25s, ProbeFacts::kForCopyOnWrite,
                          "Should new WAL segments be zero-filled and recycled?"});
}

// The probes, and then the results of commands other than `run`.
void for_each_result(auto visit) {
  for_each_probe(visit);
  visit(&Probes::watch, ProbeFacts{.name = "watch", .traits = ProbeFacts::kLeading});
}

// A probe's result if it ran to its end, or else null.
template <class Result>
const Result* if_ok(const std::optional<Result>& result) {
  return result && result->outcome.ok() ? &*result : nullptr;
}

}  // namespace walprobe
