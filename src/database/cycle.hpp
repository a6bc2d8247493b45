// A cycle is the I/O of a database from the start of one checkpoint to the start of the next. A dry
// run computes the cycle, which is then run on a real disk or on a modelled volume.
//
// A "writeback hint" is a call of sync_file_range, as the *_flush_after settings cause. It makes
// the kernel start writing pages at once. Pages with no hint reach the disk later, in a "burst".
#pragma once

#include <vector>

#include "base/random.hpp"
#include "database/model.hpp"

namespace walprobe::database {

constexpr Nanos kCheckpointerNap = 100ms;
constexpr Nanos kWalWriterNap = 200ms;
constexpr Nanos kStreamTick = 10ms;
// The rate at which autovacuum can dirty pages under its default cost limit.
constexpr double kVacuumPagesPerSecond = 4500;
constexpr std::uint64_t kBgwriterFlushAfterBytes = 512 * kKiB;
// Linux writes a dirty page back within this time, unless its settings were changed.
constexpr Seconds kUsualWriteback = 35s;

struct Writes {
  double pages = 0;
  double operations = 0;  // Adjacent pages merge, so there may be fewer operations than pages.

  static Writes of(double pages, double neighbours) { return {pages, pages * (1 - neighbours)}; }
  double neighbours() const { return pages > 0 ? 1 - operations / pages : 0; }
  void add(const Writes& more, double times = 1);
};

// An amount of I/O: either a rate per second, or the total over some time.
struct Work {
  double record_bytes = 0;
  double images = 0;  // Full-page images in the WAL.
  Writes checkpointer;
  Writes bgwriter;
  Writes backends;  // Pages that backends write themselves, in evictions and bulk loads.
  // Pages of zeros that extend a table. No setting gives them a writeback hint.
  double new_pages = 0;
  double vacuumed = 0;  // New pages that vacuum writes again.

  Writes of_backends() const;  // The sum of `backends` and `vacuumed`.
  double page_writes() const { return checkpointer.pages + bgwriter.pages + of_backends().pages; }
  void add(const Work& more, double times = 1);
};

// A "position" is the time since the start of a checkpoint. A position beyond `length` lies in a
// later repetition of the cycle.
struct Cycle {
  double commits_per_second = 0;
  unsigned clients = 1;
  Micros client_time{};
  double image_bytes = kPageBytes;
  double wal_bytes_per_vacuumed_page = 0;
  // The share of the WAL and of the backends' writes that the timed transactions make. The rest is
  // the "stream": work that runs steadily beside them, as a bulk load does.
  double share_in_transactions = 1;
  Micros commit_delay{};
  unsigned commit_siblings = 0;
  std::uint64_t segment_bytes = 16 * kMiB;
  // The share of the WAL that goes to new segments and not to recycled ones.
  double new_segment_share = 0;

  double waited_reads_per_second = 0;  // Reads that transactions wait for before they commit.
  double other_reads_per_second = 0;   // Reads of queries that run beside the transactions.
  std::uint64_t read_bytes = kPageBytes;

  std::uint64_t flush_after_bytes = 256 * kKiB;  // checkpoint_flush_after.
  std::uint64_t backend_flush_after_bytes = 0;
  Seconds bgwriter_delay = 200ms;
  Seconds length{};
  Seconds writing{};   // The length of the write phase, after which the sync phase begins.
  Seconds deadline{};  // A checkpoint is late if its sync phase has not ended by this position.
  std::vector<Work> slices;  // The rates per second in equal parts of `length`.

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
  // The page writes of `work` that get no writeback hint. They wait in the kernel's cache, and
  // reach the disk in bursts.
  Writes unhinted(const Work& work) const;
  Writes burst() const { return unhinted(total()); }
};

// A cycle that does the same work in every second, and ends with a sync phase.
Cycle steady_cycle(const Work& each_second, Seconds writing);

// When new WAL segments are created, and how large they are. A commit that needs a new segment
// fills and syncs it, and all other commits wait for that.
struct NewSegments {
  std::uint64_t count = 0;
  std::uint64_t bytes_each = 0;
  Seconds first{};
  Seconds apart{};

  Seconds position_of(std::uint64_t number) const {
    return first + static_cast<double>(number) * apart;
  }
};

// The span of a repeating cycle that one test runs, on a real disk or on a modelled volume.
struct TestPeriod {
  Cycle cycle;
  Seconds from{};
  // The lead-in is not timed, because a disk's queue takes a while to build up or to clear.
  Seconds lead_in{};
  Seconds timed{};
  bool waits_for_sync = false;  // Whether commits continue until the final sync phase has ended.

  Seconds until() const { return from + lead_in + timed + kCheckpointerNap; }
  // The new segments of the timed part. Their count is rounded up, and each is made smaller so that
  // their total size stays right.
  NewSegments new_segments() const;
};

constexpr Seconds kShortLeadIn = 300ms;
constexpr Seconds kLongLeadIn = 5s;
constexpr Seconds kLongTimed = 30s;

// A period that keeps up the cycle's busiest rates for `timed`. Its bursts are smaller than the
// cycle's, because dirty pages have less time to collect.
TestPeriod short_period(const Cycle& whole, Seconds timed);
// A period that is long enough to show the true effect of write bursts and of a disk's burst
// credits. It has whole cycles, or the busiest part of a long cycle. `writeback` is how long the
// kernel keeps a page dirty.
TestPeriod long_period(const Cycle& whole, Seconds writeback = kUsualWriteback);

// Rounds up or down at random, so that the results average `mean`.
inline std::uint64_t round_at_random(double mean, Random& random) {
  return static_cast<std::uint64_t>(mean + random.fraction());
}

}  // namespace walprobe::database
