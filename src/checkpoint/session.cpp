#include "checkpoint/session.hpp"

namespace walprobe::checkpoint {

Session::Session(wal::Log& log, std::uint64_t client)
    : log_(log), last_{.client = client}, random_(~log.id(), client), body_(kPageBytes) {}

Acknowledgement Session::commit(CommitShape shape) {
  const wal::Log::Transaction transaction(log_);
  return finish(shape);
}

Acknowledgement Session::commit(CommitShape shape, BufferPool& pool, PageId page) {
  const wal::Log::Transaction transaction(log_);
  const wal::Lsn page_lsn = pool.update(page);
  Acknowledgement acknowledgement = finish(shape);
  acknowledgement.page = page;
  acknowledgement.page_lsn = page_lsn;
  return acknowledgement;
}

Acknowledgement Session::finish(CommitShape shape) {
  constexpr std::uint64_t kHeaderBytes = sizeof(wal::RecordHeader);
  std::uint64_t left = shape.bytes - std::min(shape.bytes, kHeaderBytes + sizeof last_);
  const std::uint64_t records =
      std::max<std::uint64_t>(shape.records, (left + kPageBytes - 1) / kPageBytes);
  const std::uint64_t each =
      std::max((left + records - 1) / std::max<std::uint64_t>(records, 1), kHeaderBytes);
  while (left >= kHeaderBytes) {
    const MutableBytes body = std::span(body_).first(std::min(each, left) - kHeaderBytes);
    random_.fill(body);
    log_.append(wal::RecordKind::filler, body);
    left -= kHeaderBytes + body.size();
  }
  ++last_.sequence;
  const wal::Lsn end = log_.append(wal::RecordKind::commit, bytes_of(last_));
  log_.flush(end);
  acknowledged_ = end;
  return {last_, end};
}

}  // namespace walprobe::checkpoint
