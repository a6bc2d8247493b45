#include "stats/latency.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe {
namespace {

// How many separate events it took to put that many peaks above `level`.
double separate_events(std::span<const Nanos> peaks, Micros level) {
  double above = 0;
  double runs = 0;
  for (bool in_run = false; const Nanos peak : peaks) {
    above += peak > level ? 1 : 0;
    runs += peak > level && !in_run ? 1 : 0;
    in_run = peak > level;
  }
  const auto stretches = static_cast<double>(peaks.size());
  if (above == 0 || above == stretches) return HUGE_VAL;
  // If most stretches have a peak above `level`, adjacent peaks need not be one event, and one
  // stretch may hide several.
  if (above > stretches / 2) return -stretches * std::log1p(-above / stretches);
  return runs / (1 - above / stretches);
}

// A clump of slow samples tells as much as one sample does.
double independent_samples(const stats::Histogram& histogram, std::span<const Nanos> peaks) {
  auto count = static_cast<double>(histogram.count());
  for (const double tail : {0.01, 0.05})
    count = std::min(count, separate_events(peaks, *histogram.percentile(1 - tail)) / tail);
  return count;
}

// The number of events beyond the true p99 is a Poisson count, whose square root has a standard
// deviation of one half.
Interval p99_interval(const stats::Histogram& histogram, std::span<const Nanos> peaks) {
  constexpr double kBucketError = 0.008;
  const double count = independent_samples(histogram, peaks);
  const double root = std::sqrt(count / 100);
  const double fewest = std::pow(std::max(root - 0.98, 0.0), 2);
  const double most = std::pow(root + 0.98, 2) + 1;
  const Micros max = *histogram.max();
  // With too few events, even the slowest sample may lie below the true p99.
  const Micros high = fewest >= 1 ? histogram.percentile(1 - fewest / count).value_or(max)
                                  : max + (1 - fewest) * (max - *histogram.percentile(0.9));
  const Micros low = *histogram.percentile(1 - most / count);
  return {low.count() * (1 - kBucketError), high.count() * (1 + kBucketError)};
}

}  // namespace

Latency latency_of(const stats::Histogram& histogram, std::span<const Nanos> peaks) {
  Latency latency{.count = histogram.count(),
                  .mean = histogram.mean(),
                  .p50 = histogram.percentile(0.5),
                  .p90 = histogram.percentile(0.9),
                  .p99 = histogram.percentile(0.99),
                  .p999 = histogram.percentile(0.999),
                  .max = histogram.max(),
                  .histogram = histogram.encode()};
  if (latency.p99) latency.p99_ci95 = p99_interval(histogram, peaks);
  return latency;
}

}  // namespace walprobe
