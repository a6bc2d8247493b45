// The log of Faith's 2002 proposal: each page goes to the free block just ahead of the head, and
// not after its predecessor, where it would wait a whole turn. No PostgreSQL release has it.
#pragma once

#include <map>

#include "os/clock.hpp"
#include "os/files/aligned_buffer.hpp"
#include "os/files/file.hpp"
#include "os/processes/blocking.hpp"
#include "wal/rotation/block_map.hpp"
#include "wal/rotation/head.hpp"
#include "wal/store.hpp"

namespace walprobe::wal {

class TimedStore final : public LogStore {
 public:
  // `file` must be written out already and be open as kTimedWrites. It may hold an earlier log, if
  // that had another id.
  TimedStore(os::File& file, os::Clock& clock, const Geometry& geometry, std::uint64_t log_id);

  // Throws MeasureError if no block is free.
  void write(PageNumber first, std::span<const Bytes> parts) override;
  // Every write is synchronous: only then does its return tell where the head is.
  void sync() override {}
  void release_before(PageNumber page) override;

  // Saves the map, which spares the reader a scan. Nothing may be written afterwards.
  void close();
  double used_share();

 private:
  struct Run {
    Block first = 0;
    Block blocks = 0;
  };

  Run claim(std::uint64_t offset, std::size_t most_blocks);
  // Writes as many of `pages` as fit in one place, and returns how many that was.
  std::size_t write_run(PageNumber first, Bytes pages);
  void supersede(PageNumber first, Run run);

  os::File& file_;
  os::Clock& clock_;
  std::uint64_t log_id_;
  Head head_;
  os::AlignedBuffer staging_;
  std::uint64_t serial_ = 0;
  bool closed_ = false;

  os::Mutex mutex_;
  BlockMap map_;
  std::map<PageNumber, Block> places_;
};

}  // namespace walprobe::wal
