#include "reports/model/figures.hpp"

#include <fmt/core.h>

#include "stats/interval.hpp"

namespace walprobe {

Latency latency_of(const stats::Histogram& histogram) {
  return {.count = histogram.count(),
          .mean = histogram.mean(),
          .p50 = histogram.percentile(0.5),
          .p90 = histogram.percentile(0.9),
          .p99 = histogram.percentile(0.99),
          .p999 = histogram.percentile(0.999),
          .max = histogram.max(),
          .histogram = histogram.encode()};
}

Rate rate_of(std::vector<double> rounds) {
  Rate rate;
  if (!rounds.empty()) rate.per_second = stats::mean(rounds);
  if (const auto estimate = stats::mean_interval(rounds)) {
    rate.ci95 = Interval{std::max(estimate->low, 0.0), estimate->high};
  }
  rate.rounds = std::move(rounds);
  return rate;
}

Rate rate_of(std::vector<double> rounds, std::span<const Seconds> lengths) {
  double operations = 0;
  Seconds time{};
  for (std::size_t at = 0; at < rounds.size(); ++at) {
    operations += rounds[at] * lengths[at].count();
    time += lengths[at];
  }
  // These have the overall rate as their mean, and the spread of a ratio estimate.
  std::vector<double> weighted(rounds.size());
  for (std::size_t at = 0; at < rounds.size(); ++at) {
    const double overall = operations / time.count();
    weighted[at] = overall + (rounds[at] - overall) * (lengths[at] / time) *
                                 static_cast<double>(rounds.size());
  }
  Rate rate = rate_of(std::move(weighted));
  rate.rounds = std::move(rounds);
  return rate;
}

void share_noise(std::span<Rate* const> rates) {
  const auto has_interval = [](const Rate* rate) { return rate->ci95 && rate->per_second > 0; };
  const auto margin = [](const Rate& rate) { return (*rate.ci95)[1] / *rate.per_second - 1; };
  std::vector<double> margins;
  for (const Rate* rate : rates)
    if (has_interval(rate)) margins.push_back(margin(*rate));
  if (margins.empty()) return;
  const double typical = stats::median(margins);
  for (Rate* rate : rates) {
    if (!has_interval(rate) || margin(*rate) >= typical) continue;
    rate->ci95 =
        Interval{*rate->per_second * std::max(1 - typical, 0.0), *rate->per_second * (1 + typical)};
  }
}

std::optional<Ratio> ratio_of(const std::vector<double>& candidate,
                              const std::vector<double>& baseline) {
  const auto estimate = stats::paired_ratio(candidate, baseline);
  if (!estimate) return std::nullopt;
  return Ratio{estimate->value, {estimate->low, estimate->high}};
}

std::string describe(Workload workload) {
  return fmt::format("{} client{}, {}", workload.clients, workload.clients == 1 ? "" : "s",
                     format_size(workload.commit_bytes));
}

}  // namespace walprobe
