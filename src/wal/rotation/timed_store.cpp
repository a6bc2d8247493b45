#include "wal/rotation/timed_store.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/errors.hpp"

namespace walprobe::wal {
namespace {

constexpr std::size_t kLongestRunBlocks = 32;

}  // namespace

TimedStore::TimedStore(os::File& file, os::Clock& clock, const Geometry& geometry,
                       std::uint64_t log_id)
    : file_(file),
      clock_(clock),
      log_id_(log_id),
      head_(geometry),
      staging_(kLongestRunBlocks * kPageBytes),
      map_(blocks_in(file.size())) {}

void TimedStore::write(PageNumber first, std::span<const Bytes> parts) {
  if (closed_) throw std::logic_error("a write to a closed log would make its saved map wrong");
  for (Bytes pages : parts) {
    while (!pages.empty()) {
      const std::size_t written = write_run(first, pages);
      first += written;
      pages = pages.subspan(written * kPageBytes);
    }
  }
}

std::size_t TimedStore::write_run(PageNumber first, Bytes pages) {
  const Nanos issued = clock_.now();
  const std::uint64_t aim = head_.aim(issued, [&](std::uint64_t offset) {
    const std::lock_guard lock(mutex_);
    return std::uint64_t{map_.next_free((offset + kPageBytes - 1) / kPageBytes).value_or(0)} *
           kPageBytes;
  });
  const Run run = claim(aim, std::min(pages.size() / kPageBytes, kLongestRunBlocks));
  const MutableBytes staged = staging_.bytes().first(run.blocks * kPageBytes);
  std::memcpy(staged.data(), pages.data(), staged.size());
  for (Block at = 0; at < run.blocks; ++at) {
    stamp_block(staged.subspan(at * kPageBytes, kPageBytes), ++serial_);
  }

  const std::uint64_t offset = run.first * kPageBytes;
  file_.write_at(offset, staged);
  const Nanos done = clock_.now();
  // Going back to the file's start is a long seek, which no lead is meant to cover.
  if (offset >= aim) head_.adapt(head_.missed(offset, staged.size(), issued, done));
  head_.saw(offset + staged.size(), done);
  supersede(first, run);
  return run.blocks;
}

TimedStore::Run TimedStore::claim(std::uint64_t offset, std::size_t most_blocks) {
  const std::lock_guard lock(mutex_);
  const auto first = map_.next_free((offset + kPageBytes - 1) / kPageBytes);
  if (!first) {
    throw MeasureError(fmt::format(
        "the test WAL in {} filled its {} before a checkpoint freed any space; raise --max-size",
        file_.path(), format_size(map_.blocks() * kPageBytes)));
  }
  Run run{*first};
  for (Block block = *first;
       run.blocks < most_blocks && block < map_.blocks() && !map_.is_used(block); ++block) {
    map_.mark(block, true);
    ++run.blocks;
  }
  return run;
}

// Only now that the new copies are durable may the old ones be overwritten.
void TimedStore::supersede(PageNumber first, Run run) {
  const std::lock_guard lock(mutex_);
  for (Block at = 0; at < run.blocks; ++at) {
    const auto [place, is_new] = places_.try_emplace(first + at, run.first + at);
    if (!is_new) map_.mark(std::exchange(place->second, run.first + at), false);
  }
}

void TimedStore::release_before(PageNumber page) {
  const std::lock_guard lock(mutex_);
  while (!places_.empty() && places_.begin()->first < page) {
    map_.mark(places_.begin()->second, false);
    places_.erase(places_.begin());
  }
}

void TimedStore::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  const MutableBytes block = staging_.bytes().first(kPageBytes);
  map_.save(block, log_id_);
  file_.write_at(0, block);
}

double TimedStore::used_share() {
  const std::lock_guard lock(mutex_);
  return static_cast<double>(map_.used()) / map_.blocks();
}

}  // namespace walprobe::wal
