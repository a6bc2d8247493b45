#pragma once

#include "checkpoint/page.hpp"
#include "os/processes/blocking.hpp"
#include "wal/log.hpp"

namespace walprobe::checkpoint {

// Every page of the relations, and which are dirty. Thread-safe.
class BufferPool {
 public:
  BufferPool(wal::Log& log, std::uint32_t pages, bool full_page_writes);

  // Changes the page and logs that: the whole page, if it is the first change since a checkpoint
  // began.
  wal::Lsn update(PageId page);
  // As a bulk load does: logs only how to make the page anew, which needs no image.
  wal::Lsn rewrite(PageId page);

  struct Snapshot {
    wal::Lsn redo = 0;
    std::vector<PageId> dirty;  // Ascending.
  };
  Snapshot begin_checkpoint();
  // Marks the page clean and gives its sealed bytes. The log must be flushed to the returned
  // position before they are written.
  wal::Lsn take(PageId page, MutableBytes into);

  std::uint32_t pages() const { return static_cast<std::uint32_t>(frames_.size()); }
  std::uint64_t full_page_images() const { return images_; }

 private:
  struct Frame {
    wal::Lsn lsn = 0;
    std::uint32_t version = 0;
    bool dirty = false;
  };

  os::Mutex& lock_of(PageId page) { return locks_.at(page % locks_.size()); }

  wal::Log& log_;
  bool full_page_writes_;
  std::vector<Frame> frames_;
  std::array<os::Mutex, 16> locks_;
  wal::Lsn redo_ = 0;  // Changed only with all the locks held.
  std::atomic<std::uint64_t> images_ = 0;
};

}  // namespace walprobe::checkpoint
