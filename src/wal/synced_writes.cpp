#include "wal/synced_writes.hpp"

#include "base/bytes.hpp"
#include "base/random.hpp"

namespace walprobe::wal {
namespace {

// Longer than any file system's unit of compression.
constexpr std::size_t kNoiseBytes = 256 * kKiB;
constexpr std::size_t kLargestPatternBytes = 64 * kKiB;
constexpr std::size_t kStampEveryBytes = 4 * kKiB;

}  // namespace

SyncedWrites::SyncedWrites(std::uint64_t file_bytes, std::uint64_t seed)
    : file_bytes_(file_bytes),
      noise_(kNoiseBytes + kLargestPatternBytes, kLargestPatternBytes),
      stamp_(seed) {
  Random(seed).fill(noise_.bytes());
}

void SyncedWrites::write_and_sync(wal::Segment& segment, WritePattern pattern) {
  const std::size_t total = pattern.writes * pattern.write_bytes;
  std::uint64_t offset = last_offset_ + last_.size();
  if (offset + total > file_bytes_) offset = 0;
  const MutableBytes bytes = noise_.bytes().subspan(offset % kNoiseBytes, total);
  // No block is ever written twice, so nothing can be deduplicated.
  for (std::size_t at = 0; at < total; at += kStampEveryBytes) store(bytes.subspan(at), ++stamp_);
  for (std::size_t at = 0; at < total; at += pattern.write_bytes) {
    segment.write(offset + at, bytes.subspan(at, pattern.write_bytes));
  }
  last_offset_ = offset;
  last_ = bytes;
  // Last, to be a tail call: after a system call, the processor mispredicts every pending return.
  segment.sync();
}

void SyncedWrites::read_back(os::File& file) const {
  std::vector<std::byte> found(last_.size());
  file.drop_cache();
  if (file.read_at(last_offset_, found) != found.size() || !std::ranges::equal(found, last_)) {
    throw MeasureError(file.path() + " did not read back as it was written");
  }
}

}  // namespace walprobe::wal
