#include "wal/segment_store.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "base/invariant.hpp"
#include "os/processes/signals.hpp"

namespace walprobe::wal {
namespace {

constexpr std::uint64_t kReadChunkBytes = kMiB;

}  // namespace

std::string segment_name(std::uint64_t number) {
  return fmt::format("00000001{:016X}", number + 1);
}

SegmentStore::SegmentStore(os::Directory& directory, const SegmentOptions& options)
    : directory_(directory),
      options_(options),
      pages_per_segment_(options.segment_bytes / kPageBytes) {
  invariant(options.most_segments >= 2 && options.segment_bytes % kPageBytes == 0);
  batch_.reserve(4);
}

void SegmentStore::write(PageNumber first, std::span<const Bytes> parts) {
  // One large commit can take many seconds. The log takes this as final, so every client stops.
  os::throw_if_interrupted();
  Bytes rest;
  while (!rest.empty() || !parts.empty()) {
    if (!open_ || first / pages_per_segment_ != current_) switch_to(first / pages_per_segment_);
    const std::uint64_t offset = first % pages_per_segment_ * kPageBytes;
    std::uint64_t room = options_.segment_bytes - offset;
    batch_.clear();
    while (room > 0 && (!rest.empty() || !parts.empty())) {
      if (rest.empty()) {
        rest = parts.front();
        parts = parts.subspan(1);
      }
      const Bytes taken =
          batch_.emplace_back(rest.first(std::min<std::uint64_t>(room, rest.size())));
      rest = rest.subspan(taken.size());
      room -= taken.size();
      first += taken.size() / kPageBytes;
    }
    needs_sync_ = true;
    open_->write(offset, batch_);
  }
}

void SegmentStore::sync() {
  if (needs_sync_) open_->sync();
  needs_sync_ = false;
}

void SegmentStore::switch_to(std::uint64_t number) {
  invariant(number >= oldest_);
  sync();  // A later sync would cover only the new file.
  if (open_ && options_.drop_cache_on_close && !options_.policy.direct) open_->drop_cache();
  open_.reset();
  current_ = number;
  if (number >= end_) {
    const auto lock = lock_names();
    while (number >= end_) add_segment();
  }
  open_.emplace(directory_, segment_name(number), options_.policy);
}

// A mutex is unfair: whoever lets it go can take it again at once. So a waiter holds a second one.
std::unique_lock<os::Mutex> SegmentStore::lock_names() {
  const std::lock_guard next(next_for_names_);
  return std::unique_lock(names_);
}

void SegmentStore::add_segment() {
  if (end_ - oldest_ < options_.most_segments) {
    create_segment(directory_, segment_name(end_), options_.segment_bytes,
                   options_.init_zero ? Fill::zeros : Fill::sparse);
    ++end_;
  } else if (options_.when_full == WhenFull::reuse_oldest) {
    retire_oldest();
  } else {
    throw MeasureError(fmt::format(
        "the test WAL in {} filled its {} before a checkpoint freed any space; raise --max-size",
        directory_.path(), format_size(options_.most_segments * options_.segment_bytes)));
  }
}

void SegmentStore::retire_oldest() {
  if (options_.recycle) {
    directory_.rename_durably(segment_name(oldest_), segment_name(end_));
    ++end_;
  } else {
    directory_.remove(segment_name(oldest_));
    directory_.sync_if_supported();
  }
  ++oldest_;
}

void SegmentStore::release_before(PageNumber page) {
  while (true) {
    // Locked anew for each file, so that a commit that needs one waits for one rename at most.
    const auto lock = lock_names();
    if (oldest_ >= std::min<std::uint64_t>(page / pages_per_segment_, current_)) return;
    retire_oldest();
  }
}

void SegmentStore::prepare(std::uint64_t bytes) {
  const std::uint64_t wanted = (bytes + options_.segment_bytes - 1) / options_.segment_bytes;
  const auto lock = lock_names();
  while (end_ < current_ + wanted && end_ - oldest_ < options_.most_segments) add_segment();
}

void SegmentStore::set_policy(SyncPolicy policy) {
  // As the server does on a reload. It also keeps unsynced writes out of the next method's time.
  const bool was_unsynced =
      options_.policy.call == SyncCall::none && options_.policy.flag == os::WriteSync::none;
  if (open_ && was_unsynced) directory_.open(segment_name(current_), {})->sync();
  sync();
  options_.policy = policy;
  if (open_) open_.emplace(directory_, segment_name(current_), policy);
}

SegmentSource::SegmentSource(os::Directory& directory, std::uint64_t segment_bytes)
    : directory_(directory),
      segment_bytes_(segment_bytes),
      chunk_(std::min(segment_bytes, kReadChunkBytes), 64 * kKiB) {}

Bytes SegmentSource::read_page(PageNumber page) {
  const std::uint64_t within = page * kPageBytes % chunk_.bytes().size();
  const std::uint64_t position = page * kPageBytes - within;
  if (chunk_position_ != position) {
    chunk_filled_ = read_chunk(position);
    chunk_position_ = position;
  }
  return within + kPageBytes <= chunk_filled_ ? Bytes(chunk_.bytes().subspan(within, kPageBytes))
                                              : Bytes();
}

std::size_t SegmentSource::read_chunk(std::uint64_t position) {
  while (true) {
    try {
      const auto file = directory_.open_if_present(segment_name(position / segment_bytes_),
                                                   {.access = os::Access::read, .direct = direct_});
      if (!file) return 0;
      if (!direct_) file->drop_cache();
      return file->read_at(position % segment_bytes_, chunk_.bytes());
    } catch (const IoError& error) {
      if (!direct_ || error.code() != EINVAL) throw;
      direct_ = false;
    }
  }
}

Bytes ColdSegments::read_page(PageNumber page) {
  if (held_ == page) return page_;
  held_.reset();
  if (const std::uint64_t segment = page * kPageBytes / segment_bytes_; segment_ != segment) {
    file_ = directory_.open_if_present(segment_name(segment), {.access = os::Access::read});
    segment_ = segment;
    if (file_) file_->drop_cache();
  }
  if (!file_ || file_->read_at(page * kPageBytes % segment_bytes_, page_) != kPageBytes) return {};
  held_ = page;
  return page_;
}

}  // namespace walprobe::wal
