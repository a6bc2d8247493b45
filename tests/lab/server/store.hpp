// The disk's bytes, and which of them a power cut would take back.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace lab {

struct Extent {
  std::uint64_t offset;
  std::uint64_t bytes;
};

class Store {
 public:
  explicit Store(std::uint64_t bytes);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  std::uint64_t size() const { return image_.size(); }
  void make_resident();
  std::span<const char> read(Extent extent) const;

  // The write is visible at once, and volatile until it is hardened.
  void write(std::uint64_t offset, std::span<const char> data);
  std::uint64_t write_count() const { return write_count_; }
  std::uint64_t volatile_bytes() const { return volatile_bytes_; }
  std::vector<Extent> volatile_extents() const;

  // Hardens the first `count` writes ever made.
  void harden(std::uint64_t count);
  // Hardens the oldest writes until `bytes` at most are volatile. Returns the bytes it moved.
  std::uint64_t shrink_to(std::uint64_t bytes);
  // Undoes the volatile writes. With a seed, a random half of their 4 kB blocks stay.
  void lose_volatile(std::optional<std::uint64_t> tear_seed);

 private:
  struct Undo {
    std::uint64_t offset;
    std::vector<char> bytes;
  };

  void harden_oldest();

  std::span<char> image_;
  std::deque<Undo> undo_;
  std::uint64_t write_count_ = 0;
  std::uint64_t volatile_bytes_ = 0;
};

}  // namespace lab
