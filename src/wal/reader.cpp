#include "wal/reader.hpp"

#include <algorithm>

namespace walprobe::wal {

Reader::Reader(LogSource& source, std::uint64_t log_id, Lsn position)
    : source_(source), log_id_(log_id), position_(position), body_(kLargestBodyBytes) {}

std::optional<Record> Reader::next() {
  const auto record = record_at(position_);
  if (record) position_ = record->end;
  return record;
}

bool Reader::find_record() {
  for (std::size_t skipped = 0; skipped < sizeof(RecordHeader) + kLargestBodyBytes; ++skipped) {
    if (record_at(position_ + skipped)) {
      position_ += skipped;
      return true;
    }
  }
  return false;
}

std::optional<Record> Reader::record_at(Lsn start) {
  std::array<std::byte, sizeof(RecordHeader)> raw{};
  if (!read(start, raw)) return std::nullopt;
  const auto header = load<RecordHeader>(raw);
  if (header.position_tag != static_cast<std::uint16_t>(start) ||
      header.body_bytes > kLargestBodyBytes) {
    return std::nullopt;
  }
  const MutableBytes body = std::span(body_).first(header.body_bytes);
  if (!read(start + raw.size(), body) ||
      make_header(log_id_, start, header.kind, body.size(), checksum(body)).checksum !=
          header.checksum) {
    return std::nullopt;
  }
  return Record{start, start + raw.size() + body.size(), header.kind, body};
}

bool Reader::read(Lsn position, MutableBytes into) {
  while (!into.empty()) {
    const Bytes page = source_.read_page(page_of(position));
    if (page.size() != kPageBytes) return false;
    const auto header = load<PageHeader>(page);
    if (header.log_id != log_id_ || header.number != page_of(position)) return false;
    const Bytes rest = page.subspan(sizeof header + position % kPayloadBytes);
    const std::size_t count = std::min(rest.size(), into.size());
    std::memcpy(into.data(), rest.data(), count);
    into = into.subspan(count);
    position += count;
  }
  return true;
}

}  // namespace walprobe::wal
