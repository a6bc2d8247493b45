// Scratch files that stand in for a database's tables, which may be far larger than the files.
#pragma once

#include <atomic>

#include "base/random.hpp"
#include "checkpoint/checkpoint_figures.hpp"
#include "checkpoint/relations.hpp"
#include "os/clock.hpp"
#include "os/processes/blocking.hpp"

namespace walprobe::database {

using checkpoint::PageId;

// All methods but `reset` are thread-safe.
class Tables {
 public:
  // The relation files must already exist. Their pages are overwritten with random bytes, so they
  // cannot be used to test recovery afterwards.
  Tables(os::Directory& directory, checkpoint::RelationShape shape, bool has_direct_io);

  checkpoint::RelationShape shape() const { return shape_; }
  os::Directory& directory() { return directory_; }

  void write(PageId page, Random& random);
  // Gives a writeback hint for `pages` in sorted order, and empties the vector.
  void start_writeback(std::vector<PageId>& pages);
  // Reads from a random place among the first `pages` of the first file. The read bypasses the
  // kernel's cache if direct I/O is available.
  void read_at_random(PageId pages, MutableBytes into, Random& random);
  void extend(Random& random);
  // Syncs each file that was written since the last call, and fills in the figures of the sync
  // phase.
  void sync(os::Clock& clock, CheckpointFigures& figures);
  // Removes the pages that `extend` added, and drops the cache if reads go through it. No other
  // method may run at the same time.
  void reset();

 private:
  struct Table {
    std::unique_ptr<os::File> file;
    std::unique_ptr<os::File> for_reading;
    std::atomic<bool> needs_sync = false;
  };

  os::Directory& directory_;
  checkpoint::RelationShape shape_;
  bool has_direct_io_;
  std::vector<Table> tables_;  // The last table is the one that `extend` grows.
  os::Mutex extension_;
  std::uint64_t new_pages_ = 0;
};

// Chooses the pages that one writer writes. It moves forward through a range of the tables and
// spreads the pages as widely as the range allows. Pages are adjacent only as often as the real
// database's would be.
class Scatter {
 public:
  // The range has `size` pages and starts at `first`. The gaps are sized so that `pages` pages, in
  // about `runs` runs of adjacent pages, cover the whole range.
  Scatter(PageId first, PageId size, double pages, double runs, Random random);
  PageId next(double neighbours);

 private:
  PageId first_;
  PageId size_;
  double gap_;
  Random random_;
  std::uint64_t at_;
};

}  // namespace walprobe::database
