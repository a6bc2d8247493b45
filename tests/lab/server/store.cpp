#include "tests/lab/server/store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

namespace lab {

Store::Store(std::uint64_t bytes) {
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
  image_ = {static_cast<char*>(memory), bytes};
}

Store::~Store() { ::munmap(image_.data(), image_.size()); }

void Store::make_resident() {
  if (::madvise(image_.data(), image_.size(), MADV_POPULATE_WRITE) != 0)
    throw std::system_error{errno, std::generic_category(), "madvise"};
}

std::span<const char> Store::read(Extent extent) const {
  return image_.subspan(extent.offset, extent.bytes);
}

void Store::write(std::uint64_t offset, std::span<const char> data) {
  const auto place = image_.subspan(offset, data.size());
  undo_.push_back({offset, {place.begin(), place.end()}});
  // Memory that was only ever read costs nothing, and much of what is written is zeros.
  if (std::memcmp(place.data(), data.data(), data.size()) != 0) {
    std::memcpy(place.data(), data.data(), data.size());
  }
  ++write_count_;
  volatile_bytes_ += data.size();
}

std::vector<Extent> Store::volatile_extents() const {
  std::vector<Extent> writes;
  writes.reserve(undo_.size());
  for (const Undo& undo : undo_) writes.push_back({undo.offset, undo.bytes.size()});
  std::sort(writes.begin(), writes.end(), [](Extent a, Extent b) { return a.offset < b.offset; });

  std::vector<Extent> merged;
  for (const Extent write : writes) {
    if (merged.empty() || write.offset > merged.back().offset + merged.back().bytes) {
      merged.push_back(write);
    } else {
      Extent& last = merged.back();
      last.bytes = std::max(last.bytes, write.offset + write.bytes - last.offset);
    }
  }
  return merged;
}

void Store::harden_oldest() {
  volatile_bytes_ -= undo_.front().bytes.size();
  undo_.pop_front();
}

void Store::harden(std::uint64_t count) {
  while (undo_.size() > write_count_ - count) harden_oldest();
}

std::uint64_t Store::shrink_to(std::uint64_t bytes) {
  const std::uint64_t before = volatile_bytes_;
  while (volatile_bytes_ > bytes) harden_oldest();
  return before - volatile_bytes_;
}

void Store::lose_volatile(std::optional<std::uint64_t> tear_seed) {
  // Swapping, rather than copying, leaves each entry holding what was written.
  for (auto undo = undo_.rbegin(); undo != undo_.rend(); ++undo) {
    std::swap_ranges(undo->bytes.begin(), undo->bytes.end(), &image_[undo->offset]);
  }
  if (tear_seed) {
    constexpr std::size_t block = 4096;
    std::mt19937_64 coin{*tear_seed};
    for (const Undo& redo : undo_) {
      for (std::size_t at = 0; at < redo.bytes.size(); at += block) {
        if (coin() % 2 == 0) continue;
        std::memcpy(&image_[redo.offset + at], &redo.bytes[at],
                    std::min(block, redo.bytes.size() - at));
      }
    }
  }
  undo_.clear();
  volatile_bytes_ = 0;
}

}  // namespace lab
