#include "checkpoint/buffer_pool.hpp"

namespace walprobe::checkpoint {

BufferPool::BufferPool(wal::Log& log, std::uint32_t pages, bool full_page_writes)
    : log_(log), full_page_writes_(full_page_writes), frames_(pages) {}

wal::Lsn BufferPool::update(PageId page) {
  const std::lock_guard lock(lock_of(page));
  Frame& frame = frames_.at(page);
  const PageVersion next{page, frame.version + 1};
  wal::Lsn lsn = 0;
  if (full_page_writes_ && frame.lsn <= redo_) {
    std::array<std::byte, kPageBytes> image;
    render_page(image, log_.id(), next);
    lsn = log_.append(wal::RecordKind::page_image, image);
    ++images_;
  } else {
    lsn = log_.append(wal::RecordKind::page_delta, bytes_of(make_delta(log_.id(), next)));
  }
  frame = {lsn, next.version, true};
  return lsn;
}

wal::Lsn BufferPool::rewrite(PageId page) {
  const std::lock_guard lock(lock_of(page));
  Frame& frame = frames_.at(page);
  const PageVersion next{page, frame.version + 1};
  frame = {log_.append(wal::RecordKind::page_rewrite, bytes_of(next)), next.version, true};
  return frame.lsn;
}

BufferPool::Snapshot BufferPool::begin_checkpoint() {
  Snapshot snapshot;
  {
    // With no change under way, each is either before the redo point and in the dirty list, or
    // after it and preceded by an image. The point itself must be the edge of a record, so it gets
    // its own.
    std::vector<std::unique_lock<os::Mutex>> held(locks_.begin(), locks_.end());
    snapshot.redo = redo_ = log_.append(wal::RecordKind::filler, {});
  }
  for (PageId page = 0; page < pages(); ++page) {
    const std::lock_guard lock(lock_of(page));
    if (frames_[page].dirty) snapshot.dirty.push_back(page);
  }
  return snapshot;
}

wal::Lsn BufferPool::take(PageId page, MutableBytes into) {
  std::unique_lock lock(lock_of(page));
  frames_.at(page).dirty = false;
  const Frame frame = frames_[page];
  lock.unlock();
  render_page(into, log_.id(), {page, frame.version});
  seal_page(into, log_.id(), frame.lsn);
  return frame.lsn;
}

}  // namespace walprobe::checkpoint
