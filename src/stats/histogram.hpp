#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace walprobe::stats {

// Durations in fixed memory. Each power of two has 64 buckets, so a bucket's middle is within 0.8%
// of anything in it. Count, mean and maximum are exact. Not thread-safe: keep one per thread.
class Histogram {
 public:
  void record(Nanos sample, std::uint64_t times = 1) {
    sample = std::max(sample, Nanos::zero());
    buckets_[bucket_of(sample)] += times;
    count_ += times;
    total_ += Micros(sample) * static_cast<double>(times);
    max_ = std::max(max_, sample);
  }
  void merge(const Histogram& other, std::uint64_t times = 1);

  std::uint64_t count() const { return count_; }
  Seconds total() const { return total_; }
  std::optional<Micros> mean() const;
  std::optional<Micros> max() const;
  // Null unless two samples lie beyond it: p99 needs 200. With fewer it is only the maximum.
  std::optional<Micros> percentile(double fraction) const;

  // How far the samples go beyond `level`, added up.
  Seconds total_beyond(Micros level) const;

  // "bucket:count" pairs, as docs/report.md specifies.
  std::string encode() const;
  // The mean and maximum of the result are only as exact as the buckets.
  static std::optional<Histogram> decode(std::string_view text);

 private:
  static constexpr unsigned kPrecisionBits = 6;
  static constexpr std::size_t kBuckets = 38 << kPrecisionBits;  // To 2^43 ns, over two hours.

  static std::size_t bucket_of(Nanos sample) {
    const auto nanos = static_cast<std::uint64_t>(sample.count());
    const auto shift = static_cast<unsigned>(std::bit_width(nanos >> (kPrecisionBits + 1)));
    return std::min<std::size_t>((shift << kPrecisionBits) + (nanos >> shift), kBuckets - 1);
  }
  static Nanos middle_of(std::size_t bucket);

  std::vector<std::uint64_t> buckets_ = std::vector<std::uint64_t>(kBuckets);
  std::uint64_t count_ = 0;
  Micros total_{};
  Nanos max_{};
};

}  // namespace walprobe::stats
