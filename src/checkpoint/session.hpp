#pragma once

#include "base/random.hpp"
#include "checkpoint/buffer_pool.hpp"

namespace walprobe::checkpoint {

// Between one commit and the next, a server answers its client and runs the next statement. That
// takes about this long on a local socket, and is why those just released miss the next flush.
constexpr Nanos kClientPause = 50us;

struct CommitShape {
  // All that the commit logs, headers included, apart from its change to a page.
  std::uint64_t bytes = 512;
  // At least this many records before the commit record; more if they would exceed a page each.
  unsigned records = 1;
};

struct Acknowledgement {
  wal::CommitRecord commit;
  wal::Lsn end = 0;
  // The page that it changed, if any, and the position that the page must have reached.
  PageId page = 0;
  wal::Lsn page_lsn = 0;
};

// One client's transactions. For one thread.
class alignas(wal::kCacheLineBytes) Session {
 public:
  Session(wal::Log& log, std::uint64_t client);

  // Each returns once the commit is durable.
  Acknowledgement commit(CommitShape shape);
  Acknowledgement commit(CommitShape shape, BufferPool& pool, PageId page);

  // The end of its last commit.
  wal::Lsn acknowledged() const { return acknowledged_; }

 private:
  Acknowledgement finish(CommitShape shape);

  wal::Log& log_;
  wal::CommitRecord last_;
  wal::Lsn acknowledged_ = 0;
  Random random_;
  std::vector<std::byte> body_;
};

}  // namespace walprobe::checkpoint
