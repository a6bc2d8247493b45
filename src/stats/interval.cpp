#include "stats/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace walprobe::stats {
namespace {

constexpr std::size_t kFewestRounds = 3;
constexpr std::size_t kBatches = 4;

double half_width(std::span<const double> values, double confidence) {
  const auto count = static_cast<double>(values.size());
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double t = quantile(boost::math::students_t(count - 1), (1 + confidence) / 2);
  return t * std::sqrt(squares / (count - 1) / count);
}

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

std::optional<Estimate> mean_interval(std::span<const double> rounds, double confidence) {
  if (rounds.size() < kFewestRounds) return std::nullopt;
  double half = half_width(rounds, confidence);
  if (rounds.size() >= 2 * kBatches) {
    half = std::max(half, half_width(batch_means(rounds), confidence));
  }
  const double centre = mean(rounds);
  return Estimate{centre, centre - half, centre + half};
}

std::optional<Estimate> paired_ratio(std::span<const double> candidate,
                                     std::span<const double> baseline, double confidence) {
  // Logarithms treat twice as fast and twice as slow alike. Drift cancels within a pair.
  std::vector<double> logs;
  for (std::size_t at = 0; at < std::min(candidate.size(), baseline.size()); ++at) {
    if (candidate[at] > 0 && baseline[at] > 0) {
      logs.push_back(std::log(candidate[at]) - std::log(baseline[at]));
    }
  }
  if (logs.size() < kFewestRounds) return std::nullopt;
  const double centre = mean(logs);
  const double half = half_width(logs, confidence);
  return Estimate{std::exp(centre), std::exp(centre - half), std::exp(centre + half)};
}

}  // namespace walprobe::stats
