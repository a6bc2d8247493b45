#include "reports/advice/gate/compare.hpp"

#include <algorithm>
#include <cmath>

#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

constexpr double kQuietDrift = 0.05;    // Between runs on even the steadiest disk.
constexpr double kLoneMeanNoise = 0.2;  // Of a figure that comes with no rounds.
constexpr double kMedianNoise = 0.3;  // At a low rate, much of a median is the wake-up of a thread.
constexpr double kTailNoise = 0.8;    // A p99 rests on a handful of commits.
constexpr double kUnknownNoise = 7;   // A factor of a thousand.
// The time that an idle CPU takes to wake varies by this much, whatever the disk.
constexpr Micros kWakeUp = 100us;

// A run's interval narrows as rounds are added, but the next run meets different background load,
// which does not average out. The scatter between rounds is the best estimate of that effect.
double rate_noise(const Rate& rate) {
  const double value = *rate.per_second;
  const double interval =
      rate.ci95 ? std::abs((*rate.ci95)[1] - (*rate.ci95)[0]) / 2 / value : kLoneMeanNoise;
  double wander = 0;
  if (const double middle = rate.rounds.size() < 3 ? 0 : stats::median(rate.rounds); middle > 0) {
    std::vector<double> distances;
    distances.reserve(rate.rounds.size());
    for (const double round : rate.rounds) distances.push_back(std::abs(round / middle - 1));
    wander = stats::median(distances);
  }
  return std::max({std::log1p(interval), std::log1p(wander), kQuietDrift});
}

// Where some commits meet a checkpoint's burst and others do not, the median can sit on the edge
// between the two, and a few more of either kind move it a long way.
double distance_to_quartile(const Figure& median, bool upwards) {
  const Micros quartile =
      histogram_in(median.latency).percentile(upwards ? 0.75 : 0.25).value_or(0us);
  return quartile > 0us ? std::abs(std::log(quartile.count() / *median.value)) : 0;
}

}  // namespace

bool is_comparable(const Figure& figure) {
  using enum Quantity;
  constexpr std::array kCompared{commit_rate, other_rate, capacity,      commit_p50,
                                 commit_p99,  other_p99,  other_time,    synced_write_rate,
                                 restart,     read_time,  read_bandwidth};
  // Syncs are compared through their commits, where there are any.
  const bool lone_sync =
      figure.latency == nullptr && (figure.quantity == sync_p50 || figure.quantity == sync_p99);
  return figure.value > 0 && (lone_sync || std::ranges::count(kCompared, figure.quantity) > 0);
}

double noise_of(const Figure& figure, bool upwards) {
  if (figure.rate != nullptr) return rate_noise(*figure.rate);
  // A bound says nothing of how far the truth lies beyond it.
  if (upwards ? figure.bound == Bound::at_least : figure.bound > Bound::at_least)
    return kUnknownNoise;
  if (figure.is_rate())
    return figure.ci95 && (*figure.ci95)[0] > 0
               ? std::abs(std::log((*figure.ci95)[upwards ? 1 : 0] / *figure.value))
               : kLoneMeanNoise;
  // Its range is mostly doubt about the database, which two runs share.
  if (figure.quantity == Quantity::restart) return kLoneMeanNoise;
  const double wake_up = std::log1p(kWakeUp.count() / *figure.value);
  if (figure.quantity == Quantity::read_time) return wake_up + kLoneMeanNoise;
  if (figure.quantity == Quantity::commit_p50 || figure.quantity == Quantity::sync_p50)
    return wake_up + kMedianNoise + distance_to_quartile(figure, upwards);
  return wake_up + kTailNoise;
}

stats::Histogram histogram_in(const Latency* latency) {
  if (latency == nullptr || !latency->histogram) return {};
  return stats::Histogram::decode(*latency->histogram).value_or(stats::Histogram{});
}

}  // namespace walprobe::advice
