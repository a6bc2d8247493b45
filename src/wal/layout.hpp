// The log's bytes. Power-cut files are stored in this form, so it cannot change without a new
// version in the control file.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "base/bytes.hpp"

namespace walprobe::wal {

// A position in the stream of records. Page headers are not counted, so reserving room for a record
// is one addition.
using Lsn = std::uint64_t;
using PageNumber = std::uint64_t;

struct PageHeader {
  std::uint64_t log_id = 0;
  PageNumber number = 0;
  std::array<std::uint64_t, 2>
      for_store{};  // Zero from the log; a store may fill it in its own copy.
};

constexpr std::size_t kPayloadBytes = kPageBytes - sizeof(PageHeader);

constexpr PageNumber page_of(Lsn position) { return position / kPayloadBytes; }
constexpr Lsn start_of(PageNumber page) { return page * kPayloadBytes; }

enum class RecordKind : std::uint16_t {
  filler = 1,
  commit,
  page_image,
  page_delta,
  page_rewrite,
  checkpoint,
};

// Records follow one another with no padding, across pages and segments.
struct RecordHeader {
  std::uint64_t checksum = 0;
  std::uint32_t body_bytes = 0;
  RecordKind kind = RecordKind::filler;
  std::uint16_t position_tag = 0;  // The low bits of its position: a quick test when searching.
};

constexpr std::size_t kLargestBodyBytes = 64 * kKiB;

// The checksum covers the log's identity and the record's position, so that the old records of a
// recycled segment are not valid where they lie. The body's part is taken before any lock.
inline RecordHeader make_header(std::uint64_t log_id, Lsn position, RecordKind kind,
                                std::size_t body_bytes, std::uint64_t body_checksum) {
  const std::array<std::uint64_t, 4> covered{log_id, position, body_checksum,
                                             body_bytes << 16U | static_cast<std::uint16_t>(kind)};
  return {checksum(bytes_of(covered)), static_cast<std::uint32_t>(body_bytes), kind,
          static_cast<std::uint16_t>(position)};
}

struct CommitRecord {
  std::uint64_t client = 0;
  std::uint64_t sequence = 0;  // Counts each client's commits from 1.

  bool operator==(const CommitRecord&) const = default;
};

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(PageHeader) == 32 && offsetof(PageHeader, number) == 8);
static_assert(sizeof(RecordHeader) == 16 && offsetof(RecordHeader, body_bytes) == 8 &&
              offsetof(RecordHeader, kind) == 12);
static_assert(sizeof(CommitRecord) == 16 && static_cast<int>(RecordKind::checkpoint) == 6);

}  // namespace walprobe::wal
