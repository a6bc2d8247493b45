// The I/O of a database from the start of one checkpoint to the start of the next. A dry run makes
// it, and it is then played on a real disk or on a modelled one.
#pragma once

#include <vector>

#include "base/random.hpp"
#include "database/model.hpp"

namespace walprobe::database {

constexpr Nanos kCheckpointerNap = 100ms;
constexpr Nanos kWalWriterNap = 200ms;
constexpr Nanos kStreamTick = 10ms;
// What autovacuum's default cost limit lets it dirty.
constexpr double kVacuumPagesPerSecond = 4500;
constexpr std::uint64_t kBgwriterFlushAfterBytes = 512 * kKiB;
// Linux writes a dirty page back within this time, unless its settings were changed.
constexpr Seconds kUsualWriteback = 35s;

struct Writes {
  double pages = 0;
  double operations = 0;  // Fewer than the pages where some are neighbours.

  static Writes of(double pages, double neighbours) { return {pages, pages * (1 - neighbours)}; }
  double neighbours() const { return pages > 0 ? 1 - operations / pages : 0; }
  void add(const Writes& more, double times = 1);
};

// In one second, or in all of some stretch of time.
struct Work {
  double record_bytes = 0;
  double images = 0;
  Writes checkpointer;
  Writes bgwriter;
  Writes backends;       // Evictions and bulk loads.
  double new_pages = 0;  // The zeros that extend a table. No setting gives them a writeback hint.
  double vacuumed = 0;   // New pages that vacuum writes again.

  Writes of_backends() const;  // With vacuum's.
  double page_writes() const { return checkpointer.pages + bgwriter.pages + of_backends().pages; }
  void add(const Work& more, double times = 1);
};

// Positions count from the start of a checkpoint, and go on through later cycles.
struct Cycle {
  double commits_per_second = 0;
  unsigned clients = 1;
  Micros client_time{};
  double image_bytes = kPageBytes;
  double wal_bytes_per_vacuumed_page = 0;
  // Of the WAL and the backends' writes. The rest is a stream of its own, as a bulk load is.
  double share_in_transactions = 1;
  Micros commit_delay{};
  unsigned commit_siblings = 0;
  std::uint64_t segment_bytes = 16 * kMiB;
  double new_segment_share = 0;  // Of the WAL. The rest goes to recycled segments.

  double waited_reads_per_second = 0;
  double other_reads_per_second = 0;
  std::uint64_t read_bytes = kPageBytes;

  std::uint64_t flush_after_bytes = 256 * kKiB;  // The checkpointer's.
  std::uint64_t backend_flush_after_bytes = 0;
  Seconds bgwriter_delay = 200ms;
  Seconds length{};
  Seconds writing{};  // The checkpoint's sync phase begins here.
  Seconds deadline{};
  std::vector<Work> slices;  // Rates, in equal parts of the length.

  const Work& at(Seconds position) const;
  Work between(Seconds from, Seconds to) const;
  Work total() const { return between(0s, length); }
  Work mean() const;
  double wal_bytes(const Work& work) const {
    return work.record_bytes + work.images * image_bytes +
           work.vacuumed * wal_bytes_per_vacuumed_page;
  }
  double reads_per_second() const { return waited_reads_per_second + other_reads_per_second; }
  // The part of `work` that vacuum and bulk loads do, beside the transactions.
  Work streamed(const Work& work) const;
  // The part that gets no writeback hint. It waits in the kernel's cache, and reaches the disk in
  // bursts.
  Writes unhinted(const Work& work) const;
  Writes burst() const { return unhinted(total()); }
};

// The same work in every second, and then a sync phase.
Cycle steady_cycle(const Work& each_second, Seconds writing);

// A commit that needs a new segment fills and syncs it, and all other commits wait for that.
struct NewSegments {
  std::uint64_t count = 0;
  std::uint64_t bytes_each = 0;
  Seconds first{};
  Seconds apart{};

  Seconds position_of(std::uint64_t number) const {
    return first + static_cast<double>(number) * apart;
  }
};

// The part of a database's life that one trial plays.
struct Stretch {
  Cycle cycle;
  Seconds from{};
  Seconds lead_in{};  // Not timed: a queue takes a while to build up, or to clear.
  Seconds timed{};
  bool waits_for_sync = false;  // The commits go on through the sync at its end.

  Seconds until() const { return from + lead_in + timed + kCheckpointerNap; }
  // A whole number of them, each as much smaller as there are too many.
  NewSegments new_segments() const;
};

constexpr Seconds kShortLeadIn = 300ms;
constexpr Seconds kLongLeadIn = 5s;
constexpr Seconds kLongTimed = 30s;

// The busiest moment of the cycle, kept up for `timed`. Its bursts are as much smaller as it is
// shorter.
Stretch short_stretch(const Cycle& whole, Seconds timed);
// Long enough for bursts and credits to have their true effect: whole cycles, or the busiest part
// of a long one. `writeback` is how long the kernel keeps a page dirty.
Stretch long_stretch(const Cycle& whole, Seconds writeback = kUsualWriteback);

// A whole number with this mean.
inline std::uint64_t round_at_random(double mean, Random& random) {
  return static_cast<std::uint64_t>(mean + random.fraction());
}

}  // namespace walprobe::database
