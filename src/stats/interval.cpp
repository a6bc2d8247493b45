#include "stats/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace walprobe::stats {
namespace {

constexpr std::size_t kBatches = 4;

std::vector<double> batch_means(std::span<const double> values) {
  std::vector<double> means;
  for (std::size_t batch = 0; batch < kBatches; ++batch) {
    const std::size_t first = values.size() * batch / kBatches;
    const std::size_t end = values.size() * (batch + 1) / kBatches;
    means.push_back(mean(values.subspan(first, end - first)));
  }
  return means;
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

double half_width(std::span<const double> values, double confidence) {
  const auto count = static_cast<double>(values.size());
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double t = quantile(boost::math::students_t(count - 1), (1 + confidence) / 2);
  return t * std::sqrt(squares / (count - 1) / count);
}

std::optional<Estimate> mean_interval(std::span<const double> rounds, double confidence) {
  if (rounds.size() < kFewestRounds) return std::nullopt;
  double half = half_width(rounds, confidence);
  if (rounds.size() >= 2 * kBatches) {
    // Batches that differ far more than their rounds explain have met slow spells. Neighbours then
    // share a spell too, so count one batch fewer: this is the ratio of Student's t for three
    // batches to that for four.
    constexpr double kOneBatchFewer = 1.35;
    const double batched = half_width(batch_means(rounds), confidence);
    half = std::max(half, batched > 3 * half ? kOneBatchFewer * batched : batched);
  }
  const double centre = mean(rounds);
  return Estimate{centre, centre - half, centre + half};
}

Cluster densest_third(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t count = values.size() / 3 + 1;
  auto best = std::span(values).first(count);
  for (std::size_t at = 1; at + count <= values.size(); ++at) {
    const auto stretch = std::span(values).subspan(at, count);
    if (stretch.back() - stretch.front() < best.back() - best.front()) best = stretch;
  }
  return {std::accumulate(best.begin(), best.end(), 0.0) / static_cast<double>(count),
          best.back() - best.front()};
}

}  // namespace walprobe::stats
