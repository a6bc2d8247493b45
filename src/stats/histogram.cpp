#include "stats/histogram.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"

namespace walprobe::stats {

void Histogram::merge(const Histogram& other, std::uint64_t times) {
  for (std::size_t at = 0; at < kBuckets; ++at) buckets_[at] += times * other.buckets_[at];
  count_ += times * other.count_;
  total_ += other.total_ * static_cast<double>(times);
  max_ = std::max(max_, other.max_);
}

std::optional<Micros> Histogram::mean() const {
  if (count_ == 0) return std::nullopt;
  return total_ / static_cast<double>(count_);
}

std::optional<Micros> Histogram::max() const {
  if (count_ == 0) return std::nullopt;
  return max_;
}

std::optional<Micros> Histogram::percentile(double fraction) const {
  constexpr double kRoundingSlack = 1e-6;
  const double exact_rank = fraction * static_cast<double>(count_) - kRoundingSlack;
  const auto rank = static_cast<std::uint64_t>(std::max(1.0, std::ceil(exact_rank)));
  if (rank + 2 > count_) return std::nullopt;
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
  return std::min(middle_of(bucket), max_);
}

Seconds Histogram::total_beyond(Micros level) const {
  Seconds total{};
  for (std::size_t at = bucket_of(to_nanos(level)) + 1; at < kBuckets; ++at)
    total += (middle_of(at) - level) * static_cast<double>(buckets_[at]);
  return total;
}

Nanos Histogram::middle_of(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> kPrecisionBits, 1) - 1;
  const std::uint64_t low = std::uint64_t{bucket - (shift << kPrecisionBits)} << shift;
  return Nanos(low + (std::uint64_t{1} << shift) / 2);
}

std::string Histogram::encode() const {
  std::string text;
  for (std::size_t at = 0; at < kBuckets; ++at) {
    if (buckets_[at] != 0)
      text += fmt::format("{}{}:{}", text.empty() ? "" : " ", at, buckets_[at]);
  }
  return text;
}

std::optional<Histogram> Histogram::decode(std::string_view text) {
  constexpr std::uint64_t kMostSamples = std::uint64_t{1} << 52U;
  Histogram histogram;
  for (const std::string_view pair : words(text)) {
    const auto parts = split(pair, ':');
    const auto bucket = parse_unsigned(parts.front());
    const auto count = parse_unsigned(parts.back());
    if (parts.size() != 2 || !bucket || !count || *bucket >= kBuckets || *count == 0 ||
        *count > kMostSamples - histogram.count_) {
      return std::nullopt;
    }
    histogram.buckets_[*bucket] += *count;
    histogram.count_ += *count;
    histogram.total_ += Micros(middle_of(*bucket)) * static_cast<double>(*count);
    histogram.max_ = std::max(histogram.max_, middle_of(*bucket));
  }
  return histogram;
}

}  // namespace walprobe::stats
