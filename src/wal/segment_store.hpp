// The log as the server keeps it: numbered files of equal size, recycled after a checkpoint.
#pragma once

#include <atomic>

#include "os/files/aligned_buffer.hpp"
#include "os/processes/blocking.hpp"
#include "wal/segment.hpp"
#include "wal/store.hpp"

namespace walprobe::wal {

enum class WhenFull {
  fail,
  reuse_oldest,  // For timing alone: recovery from before that segment becomes impossible.
};

struct SegmentOptions {
  std::uint64_t segment_bytes = 16 * kMiB;
  std::uint64_t most_segments = 4;  // At least 2.
  WhenFull when_full = WhenFull::fail;
  SyncPolicy policy = policy_of(SyncMethod::fdatasync);
  bool init_zero = true;
  bool recycle = true;
  bool drop_cache_on_close = false;  // As under wal_level=minimal.
};

class SegmentStore final : public LogStore {
 public:
  // `directory` must hold no segments.
  SegmentStore(os::Directory& directory, const SegmentOptions& options);

  void write(PageNumber first, std::span<const Bytes> parts) override;
  void sync() override;
  void release_before(PageNumber page) override;

  // Creates segments now, within the limit, so that commits need not for the next `bytes`.
  void prepare(std::uint64_t bytes);
  // Only while nothing is being written.
  void set_policy(SyncPolicy policy);
  // Whether the log is in its last ready segment, and has older ones that could be recycled.
  bool is_nearly_full() const { return current_ + 1 >= end_ && oldest_ < current_; }
  os::Directory& directory() { return directory_; }
  PageNumber oldest_page() const { return oldest_ * pages_per_segment_; }

 private:
  void switch_to(std::uint64_t number);
  std::unique_lock<os::Mutex> lock_names();
  // These two need `names_`.
  void add_segment();
  void retire_oldest();

  os::Directory& directory_;
  SegmentOptions options_;
  std::uint64_t pages_per_segment_;

  std::optional<Segment> open_;
  std::atomic<std::uint64_t> current_ = 0;
  bool needs_sync_ = false;
  std::vector<Bytes> batch_;

  // The files from `oldest_` up to `end_` exist.
  os::Mutex names_;
  os::Mutex next_for_names_;
  std::atomic<std::uint64_t> oldest_ = 0;
  std::atomic<std::uint64_t> end_ = 0;
};

// Reads a SegmentStore's files from the disk, and not from the page cache, where it can.
class SegmentSource final : public LogSource {
 public:
  SegmentSource(os::Directory& directory, std::uint64_t segment_bytes);

  Bytes read_page(PageNumber page) override;
  bool direct() const { return direct_; }

 private:
  std::size_t read_chunk(std::uint64_t position);

  os::Directory& directory_;
  std::uint64_t segment_bytes_;
  bool direct_ = true;
  os::AlignedBuffer chunk_;
  std::optional<std::uint64_t> chunk_position_;
  std::size_t chunk_filled_ = 0;
};

// Reads them as the server does after a boot: a page at a time, through a cache that begins empty.
class ColdSegments final : public LogSource {
 public:
  ColdSegments(os::Directory& directory, std::uint64_t segment_bytes)
      : directory_(directory), segment_bytes_(segment_bytes) {}

  Bytes read_page(PageNumber page) override;

 private:
  os::Directory& directory_;
  std::uint64_t segment_bytes_;
  std::optional<std::uint64_t> segment_;
  std::unique_ptr<os::File> file_;
  std::optional<PageNumber> held_;
  std::array<std::byte, kPageBytes> page_{};
};

// As the server names it, on timeline 1.
std::string segment_name(std::uint64_t number);

}  // namespace walprobe::wal
