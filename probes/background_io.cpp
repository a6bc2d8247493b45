#include "probes/background_io.hpp"

namespace walprobe::probes {

BackgroundIo::BackgroundIo(os::Directory& directory, checkpoint::RelationShape shape, bool direct,
                           std::uint64_t seed)
    : shape_(shape),
      direct_(direct),
      random_(seed),
      buffers_(kDepth * kPageBytes),
      queue_(directory.make_queue(kDepth)) {
  // Use only a few files, because they all stay open and the limit on open files may be low.
  constexpr std::uint64_t kMostFiles = 8;
  shape_.pages = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(shape.pages, kMostFiles * shape.pages_per_file));
  for (std::uint32_t number = 0; number < shape_.files(); ++number) {
    files_.push_back(directory.open(checkpoint::relation_name(number), {.direct = direct}));
  }
}

void BackgroundIo::run(os::Clock& clock, const std::atomic<bool>& stop,
                       std::uint64_t write_limit_bytes) {
  using Transfer = os::TransferQueue::Transfer;
  for (const auto& file : files_) file->drop_cache();
  const auto submit = [&](unsigned slot) {
    const auto page = static_cast<checkpoint::PageId>(random_.below(shape_.pages));
    const MutableBytes buffer = buffers_.bytes().subspan(slot * kPageBytes, kPageBytes);
    const bool write = random_.chance(kWriteShare) && writes_ * kPageBytes < write_limit_bytes;
    if (write) random_.fill(buffer);
    ++(write ? writes_ : reads_);
    queue_->submit(slot, write ? Transfer::write : Transfer::read, *files_.at(shape_.file_of(page)),
                   shape_.offset_of(page), buffer);
  };

  const Nanos began = clock.now();
  for (unsigned slot = 0; slot < kDepth; ++slot) submit(slot);
  for (unsigned in_flight = kDepth; in_flight > 0;) {
    for (const unsigned slot : queue_->reap()) {
      if (stop) {
        --in_flight;
      } else {
        submit(slot);
      }
    }
  }
  time_ += clock.now() - began;
}

BackgroundFigures BackgroundIo::figures() const {
  const double seconds = std::max<Seconds>(time_, 1ns).count();
  return {direct_ ? kDepth : 1, direct_, static_cast<double>(reads_) / seconds,
          static_cast<double>(writes_) / seconds};
}

}  // namespace walprobe::probes
