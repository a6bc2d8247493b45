#include "stats/step.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "stats/interval.hpp"

namespace walprobe::stats {
namespace {

constexpr double kLargestRatio = 2.0 / 3;
constexpr std::size_t kPartsAfter = 4;

// The split at which two flat lines, the second lower, fit best.
std::size_t best_split(std::span<const double> rates) {
  const double total = std::accumulate(rates.begin(), rates.end(), 0.0);
  double sum_before = 0;
  double best_fit = 0;
  std::size_t best = 0;
  for (std::size_t at = 1; at < rates.size(); ++at) {
    sum_before += rates[at - 1];
    const auto before = static_cast<double>(at);
    const auto after = static_cast<double>(rates.size() - at);
    const double drop = sum_before / before - (total - sum_before) / after;
    const double fit = drop * drop * before * after;
    if (drop > 0 && fit > best_fit) {
      best_fit = fit;
      best = at;
    }
  }
  return best;
}

}  // namespace

std::optional<Step> find_step_down(std::span<const double> rates, std::size_t shortest) {
  const std::size_t at = best_split(rates);
  const auto after = rates.subspan(at);
  if (at < 2 || after.size() < std::max(shortest, kPartsAfter)) return std::nullopt;
  const Step step{at, mean(rates.first(at)), mean(after)};
  // The median too, so that one early burst is not taken for the disk's pace.
  const double usual = std::min(step.before, median({rates.begin(), after.begin()}));
  if (step.after > kLargestRatio * usual) return std::nullopt;
  for (std::size_t part = 0; part < kPartsAfter; ++part) {
    const std::size_t first = after.size() * part / kPartsAfter;
    const std::size_t end = after.size() * (part + 1) / kPartsAfter;
    if (mean(after.subspan(first, end - first)) > std::midpoint(usual, step.after))
      return std::nullopt;
  }
  return step;
}

}  // namespace walprobe::stats
