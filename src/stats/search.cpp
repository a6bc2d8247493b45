#include "stats/search.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace walprobe::stats {
namespace {

constexpr double kFirstStride = 1.2;
// Between two rates that differ by less than this factor, noise decides which one passes.
constexpr double kFinestStride = 1.05;

}  // namespace

double bisect(double low, double high, double precision, const std::function<bool(double)>& holds) {
  if (holds(high)) return high;
  while (std::abs(std::log(high / low)) > precision) {
    const double middle = std::sqrt(low * high);
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

RateSearch::RateSearch(double guess, double least, double most)
    : guess_(std::clamp(guess, std::min(least, most), most)),
      least_(std::min(least, most)),
      most_(most) {}

void RateSearch::add(double rate, double strain, double ceiling) {
  constexpr double kNoise = 1.25;
  // The strain is clamped to this factor, because a try far from the limit says little about where
  // the limit is.
  constexpr double kClear = 1.5;
  tries_.push_back({rate, strain <= 1, strain > 1 / kNoise && strain < kNoise,
                    std::log(std::clamp(strain, 1 / kClear, kClear))});
  ceiling_ = ceiling;
}

// The rate at which the strain reaches 1, by centred isotonic regression. The strain should rise
// with the rate, so neighbouring tries that break that order are pooled into their mean, and
// straight lines join the pools. At least one try must have passed.
double RateSearch::crossing() const {
  struct Pool {
    double log_rate;
    double excess;
    double tries;
  };
  std::vector<Try> sorted = tries_;
  std::ranges::sort(sorted, {}, &Try::rate);
  std::vector<Pool> pools;
  double highest_pass = 0;
  double highest_failure = 0;
  for (const Try one : sorted) {
    (one.passed ? highest_pass : highest_failure) = one.rate;
    Pool pool{std::log(one.rate), one.excess, 1};
    for (; !pools.empty() && pools.back().excess > pool.excess; pools.pop_back()) {
      const double share = pools.back().tries / (pools.back().tries + pool.tries);
      pool = {std::lerp(pool.log_rate, pools.back().log_rate, share),
              std::lerp(pool.excess, pools.back().excess, share), pool.tries + pools.back().tries};
    }
    pools.push_back(pool);
  }
  const auto over = std::ranges::find_if(pools, [](const Pool& pool) { return pool.excess > 0; });
  if (over == pools.begin() || over == pools.end()) return best_pass();
  const Pool& under = over[-1];
  const double rate = std::exp(
      std::lerp(under.log_rate, over->log_rate, under.excess / (under.excess - over->excess)));
  // No rate inside a wide gap between a pass and a failure was tested, so the answer stays close to
  // the highest pass.
  return std::min({rate, highest_pass * kFinestStride, highest_failure});
}

double RateSearch::best_pass() const {
  const auto contradicting = [&](double rate) {
    return std::ranges::count_if(tries_, [&](Try one) { return one.passed != (one.rate <= rate); });
  };
  // Noise often fails a good rate and seldom passes a bad one, so a tie goes to the higher rate.
  double best = 0;
  for (const Try one : tries_) {
    if (one.passed && (best == 0 || std::pair(-contradicting(one.rate), one.rate) >
                                        std::pair(-contradicting(best), best)))
      best = one.rate;
  }
  return lowest_failure_above(0) == least_ && contradicting(0) < contradicting(best) ? 0 : best;
}

std::optional<double> RateSearch::lowest_failure_above(double rate) const {
  std::optional<double> lowest;
  for (const Try one : tries_) {
    if (!one.passed && one.rate >= rate) lowest = std::min(lowest.value_or(one.rate), one.rate);
  }
  return lowest;
}

bool RateSearch::is_close() const {
  return lowest_failure_above(best_pass()).value_or(HUGE_VAL) <=
         best_pass() * kFinestStride * 1.001;
}

std::optional<double> RateSearch::next() const {
  if (tries_.size() == extra_tries_) return guess_;
  const double pass = best_pass();
  const auto failure = lowest_failure_above(pass);
  // While all tries have passed, or all have failed, the limit may be far away. So the stride is
  // squared after each try, until both outcomes have been seen.
  const auto chosen = std::span(tries_).subspan(extra_tries_);
  const bool one_sided =
      std::ranges::count(chosen, chosen.front().passed, &Try::passed) == std::ssize(chosen);
  const double stride = std::pow(
      kFirstStride,
      std::exp2(static_cast<double>(one_sided ? std::min<std::size_t>(chosen.size() - 1, 4) : 0)));
  if (!failure) return pass < most_ ? std::optional(std::min(pass * stride, most_)) : std::nullopt;
  if (pass == 0)
    return *failure > least_
               ? std::optional(std::max(std::min(*failure / stride, ceiling_), least_))
               : std::nullopt;
  // If the lowest rate tried has failed, the interval has no lower end yet. Try a lower rate.
  const double lowest = *lowest_failure_above(0);
  const bool is_lowest_try =
      std::ranges::none_of(tries_, [&](Try one) { return one.rate < lowest; });
  if (is_lowest_try && lowest > least_) return std::max(lowest / kFirstStride, least_);
  // Halve the gap between the pass and the failure. If one end of the gap is an extra try, the
  // limit is probably nearer to the search's own tries, so move by one stride at most.
  if (!is_close())
    return !one_sided             ? std::sqrt(pass * *failure)
           : tries_.back().passed ? std::min(std::sqrt(pass * *failure), pass * stride)
                                  : std::max(std::sqrt(pass * *failure), *failure / stride);
  // The pass or the failure may have been luck, so test just beyond the last try: lower after a
  // failure, and higher after a pass.
  const Try last = tries_.back();
  return std::clamp(last.passed ? std::max(last.rate, pass) * kFinestStride * 1.01
                                : std::min(last.rate, *failure) / kFinestStride / 1.01,
                    least_, most_);
}

// Walks up or down from `rate` until a try has the clear outcome that is expected on that side.
// Returns the furthest rate on the way whose outcome noise may have decided.
double RateSearch::end_of_noise(double rate, bool upwards) const {
  std::vector<Try> beyond = tries_;
  std::erase_if(beyond, [&](Try one) { return upwards ? one.rate <= rate : one.rate > rate; });
  std::ranges::sort(beyond, {}, [&](Try one) { return upwards ? one.rate : -one.rate; });
  for (const Try one : beyond) {
    if (!one.near && one.passed != upwards) break;
    if (one.near) rate = one.rate;
  }
  return rate;
}

std::optional<Estimate> RateSearch::answer() const {
  const double pass = best_pass();
  if (pass == 0) return std::nullopt;
  Estimate estimate{pass, std::min(pass, lowest_failure_above(0).value_or(pass)),
                    lowest_failure_above(pass).value_or(pass)};
  for (const Try one : tries_) {
    if (one.passed) estimate.high = std::max(estimate.high, one.rate);
  }
  // If the strain stays near 1 over a range of rates, the limit may be anywhere in that range.
  estimate.low = std::min(estimate.low, end_of_noise(pass, false));
  estimate.high = std::max(estimate.high, end_of_noise(pass, true));
  // Noise may have decided the try at each end of the interval, and the next one too. So add two of
  // the smallest strides.
  constexpr double kMargin = kFinestStride * kFinestStride;
  const double value = crossing();
  return Estimate{value, std::min(estimate.low, value) / kMargin,
                  std::max(estimate.high, value) * kMargin};
}

}  // namespace walprobe::stats
