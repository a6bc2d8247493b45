// The one rule for "better". It sees a gain: how many times as good one thing is as another. A
// gain is always the ratio of the two figures that the tables print, with an interval around it.
#pragma once

#include "base/names.hpp"
#include "stats/interval.hpp"
#include "stats/rate.hpp"

namespace walprobe::stats {

// A change is worth making, or a loss worth telling, from this size on.
constexpr double kMargin = 1.05;

enum class Ruling {
  better,  // By the margin, even at the low end of the interval.
  worse,   // Beyond noise, and by the margin at the estimate: a loss needs less proof than a gain.
  same,    // Not worse, and not better by the margin even at the high end.
  cannot_tell,
};
constexpr auto names_of(Ruling) { return names("better", "worse", "same", "cannot_tell"); }

Ruling judge(const std::optional<Estimate>& gain, double margin = kMargin);

// The gain between rates that took turns, paired so that noise which hits a whole round cancels.
// Null with too few rounds.
std::optional<Estimate> gain_of(const Rate& candidate, const Rate& baseline,
                                double confidence = 0.95);
// Likewise for a figure that is not a mean of its rounds, such as a p99. `value` is the gain
// itself.
std::optional<Estimate> gain_of(double value, std::span<const double> over,
                                std::span<const double> under, double confidence = 0.95);
// The gain between figures from separate runs. Each may be off by a factor of e to the power of its
// `noise`.
Estimate gain_of(double value, double noise, double other_noise);

// Each of several candidates is a chance of a lucky win, so each must clear a higher bar.
constexpr double stricter(double confidence, std::size_t chances) {
  return 1 - (1 - confidence) / static_cast<double>(chances > 0 ? chances : 1);
}

struct Pairing {
  const Rate* candidate;
  const Rate* baseline;
};
// Over several workloads: worse if it is on any, or else better if it is on any.
Ruling judge(std::span<const Pairing> workloads, std::size_t chances, double confidence = 0.95);

}  // namespace walprobe::stats
