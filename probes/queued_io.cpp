#include "probes/queued_io.hpp"

#include "base/invariant.hpp"

namespace walprobe::probes {

QueuedIo::QueuedIo(os::Directory& directory, checkpoint::RelationShape shape, bool direct,
                   std::uint64_t seed)
    : shape_(shape), direct_(direct), random_(seed), queue_(directory.make_queue(kMostDepth)) {
  // Use only a few files, because they all stay open and the limit on open files may be low.
  constexpr std::uint64_t kMostFiles = 8;
  shape_.pages = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(shape.pages, kMostFiles * shape.pages_per_file));
  for (std::uint32_t number = 0; number < shape_.files(); ++number) {
    files_.push_back(directory.open(checkpoint::relation_name(number), {.direct = direct}));
  }
}

void QueuedIo::submit(unsigned slot, const IoPattern& pattern) {
  using Transfer = os::TransferQueue::Transfer;
  const std::uint64_t pages_each = std::max<std::uint64_t>(pattern.bytes_each / kPageBytes, 1);
  const std::uint64_t places = shape_.pages / pages_each;
  const auto page = static_cast<checkpoint::PageId>(
      pages_each * (pattern.sequential ? next_in_order_++ % places : random_.below(places)));
  const MutableBytes buffer =
      buffers_.bytes().subspan(slot * pattern.bytes_each, pattern.bytes_each);
  const bool write =
      random_.chance(pattern.write_share) && writes_ * kPageBytes < pattern.write_limit_bytes;
  if (write) random_.fill(buffer);
  ++(write ? writes_ : reads_);
  queue_->submit(slot, write ? Transfer::write : Transfer::read, *files_.at(shape_.file_of(page)),
                 shape_.offset_of(page), buffer);
}

experiment::Samples QueuedIo::run(os::Clock& clock, const IoPattern& pattern,
                                  const std::function<bool(Nanos now)>& ends) {
  invariant(pattern.depth <= kMostDepth &&
            pattern.depth * pattern.bytes_each <= kMostBytesInFlight);
  for (const auto& file : files_) file->drop_cache();
  experiment::Samples samples;
  std::array<Nanos, kMostDepth> submitted{};
  const auto begin = [&](unsigned slot) {
    submitted.at(slot) = clock.now();
    submit(slot, pattern);
  };
  const Nanos began = clock.now();
  for (unsigned slot = 0; slot < pattern.depth; ++slot) begin(slot);
  for (unsigned in_flight = pattern.depth; in_flight > 0;) {
    const std::span<const unsigned> finished = queue_->reap();
    const Nanos now = clock.now();
    const bool is_over = ends(now);
    for (const unsigned slot : finished) {
      samples.latency.record(now - submitted.at(slot));
      samples.note_wait(submitted.at(slot), now - submitted.at(slot));
      if (is_over) {
        --in_flight;
      } else {
        begin(slot);
      }
    }
  }
  samples.operations = samples.latency.count();
  samples.measured = samples.elapsed = std::max(clock.now() - began, 1ns);
  time_ += samples.measured;
  return samples;
}

Outcome open_queued_io(std::optional<QueuedIo>& io, os::Directory& directory,
                       checkpoint::RelationShape shape, bool direct, std::uint64_t seed) {
  try {
    io.emplace(directory, shape, direct, seed);
    return {};
  } catch (const IoError& error) {
    if (error.code() != ENOSYS && error.code() != EPERM && error.code() != EAGAIN) throw;
    return skipped(std::string(error.what()) + "; allow asynchronous I/O, or raise fs.aio-max-nr");
  }
}

}  // namespace walprobe::probes
