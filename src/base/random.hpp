#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "base/units.hpp"

namespace walprobe {

// SplitMix64. Unlike the standard engines it is seeded in no time and fills a page in about a
// microsecond, and unlike the standard distributions it gives the same values everywhere, which
// stored power-cut files depend on.
class Random {
 public:
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  explicit Random(std::uint64_t seed) : state_(seed) {}
  // One of many independent streams from the same seed.
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(seed) ^ mix(~stream)) {}

  result_type operator()() { return mix(state_ += 0x9E3779B97F4A7C15U); }
  std::uint64_t below(std::uint64_t limit) { return (*this)() % limit; }
  // In [0, 1).
  double fraction() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }
  // With a mean of 1.
  double exponential() { return -std::log1p(-fraction()); }

  // Bytes that neither compress nor repeat.
  void fill(MutableBytes bytes) {
    Random local = *this;  // Stores through bytes could alias a member, but not a local.
    for (; bytes.size() >= sizeof(result_type); bytes = bytes.subspan(sizeof(result_type))) {
      const result_type word = local();
      std::memcpy(bytes.data(), &word, sizeof word);
    }
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(local());
    *this = local;
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31U;
  }

  std::uint64_t state_;
};

}  // namespace walprobe
