// Where the log's pages are kept.
#pragma once

#include "wal/layout.hpp"

namespace walprobe::wal {

class LogStore {
 public:
  virtual ~LogStore() = default;

  // Consecutive whole pages from `first` on, to be written with as few calls as the store can. A
  // partly filled page comes again with more in it. `write` and `sync` are never called at once.
  virtual void write(PageNumber first, std::span<const Bytes> parts) = 0;
  // Makes all that was written durable.
  virtual void sync() = 0;
  // Recovery no longer needs the earlier pages. May be called during a write or a sync.
  virtual void release_before(PageNumber page) = 0;
};

class LogSource {
 public:
  virtual ~LogSource() = default;
  // What lies in that page's place, which may be stale or torn, or nothing. Valid until the next
  // call.
  virtual Bytes read_page(PageNumber page) = 0;
};

}  // namespace walprobe::wal
