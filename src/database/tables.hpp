// Scratch files that stand for a database's tables, however large those are.
#pragma once

#include <atomic>

#include "base/random.hpp"
#include "checkpoint/checkpoint_figures.hpp"
#include "checkpoint/relations.hpp"
#include "os/clock.hpp"
#include "os/processes/blocking.hpp"

namespace walprobe::database {

using checkpoint::PageId;

// Thread-safe.
class Tables {
 public:
  // The relations must exist. They are no use for recovery afterwards.
  Tables(os::Directory& directory, checkpoint::RelationShape shape, bool has_direct_io);

  checkpoint::RelationShape shape() const { return shape_; }
  os::Directory& directory() { return directory_; }

  void write(PageId page, Random& random);
  // Sorts the pages, and forgets them.
  void start_writeback(std::vector<PageId>& pages);
  // From the disk where it can, among the first `pages`.
  void read_at_random(PageId pages, MutableBytes into, Random& random);
  void extend(Random& random);
  // Each file that was written since the last call. Fills in the figures of the sync phase.
  void sync(os::Clock& clock, CheckpointFigures& figures);
  // Removes what `extend` made, and drops the cache. Only while nothing else is called.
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
  std::vector<Table> tables_;  // The last is the one that grows.
  os::Mutex extension_;
  std::uint64_t new_pages_ = 0;
};

// Where one writer's pages go: onward through a part of the tables, as far apart as it has room
// for, and side by side only as often as the database's own would be.
class Scatter {
 public:
  // Spreads about `runs` runs of neighbours, `pages` pages in all, over the whole of the part.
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
