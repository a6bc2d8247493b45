// A disk that slows down later in the run does not have the capacity that the search found.
#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

struct SlowPeriod {
  double per_second = 0;  // The highest commit rate while the disk was slow.
  double share = 0;       // As in `Slowed`.
  std::string explanation;
};

// The commit rate that the sustained probe should reach if the disk is still as fast as during the
// search. Each of its commits logs a page image and dirties a page.
double expected_of(const SustainedResult& sustained, const CapacityResult& result) {
  const double by_syncs =
      sustained.workload.clients / Seconds(2 * result.sync_time.value_or(0us)).count();
  const DiskUse commit{2, 2.0 * kPageBytes + static_cast<double>(sustained.workload.commit_bytes)};
  return std::min({by_syncs, 1 / seconds_for(commit, result.wal_ceiling),
                   1 / seconds_for(commit, result.data_ceiling.value_or(result.wal_ceiling))});
}

std::optional<SlowPeriod> in_sustained(const Report& report, const CapacityResult& result) {
  const SustainedResult* sustained = if_ok(report.probes.sustained);
  if (sustained == nullptr || !sustained->capacity.per_second) return std::nullopt;
  const double rate = *sustained->capacity.per_second;
  if (const auto& slowdown = sustained->slowdown)
    return SlowPeriod{rate, slowdown->ratio,
                      fmt::format("the disk slowed to {:.0f}% after {} of steady writing",
                                  100 * slowdown->ratio, format_duration(slowdown->after))};
  // If the search used up the burst credits, the sustained load was slow from its start and shows
  // no slowdown of its own. So compare it with the expected rate. That needs a measured ceiling,
  // and there is none if the CPUs were the limit.
  constexpr double kFarSlower = 0.25;
  const double share = rate / expected_of(*sustained, result);
  if (!result.wal_ceiling.operations || share > kFarSlower || rate >= result.commits_per_second)
    return std::nullopt;
  return SlowPeriod{rate, share, "the disk became much slower later, in the sustained write test"};
}

// Looks for steps at the end of the search that fell far short of a rate that passed earlier. One
// such step may have hit a stall, but two show that the disk stayed slow.
std::optional<SlowPeriod> in_last_steps(const CapacityResult& result) {
  constexpr double kFallen = 2.0 / 3;
  std::vector<double> rates;
  for (std::size_t at = result.steps.size(); at-- > 0;) {
    const CapacityStep& step = result.steps[at];
    const double due = std::min(step.offered_per_second, *result.commits_per_second);
    if (step.met && due == result.commits_per_second) break;
    if (!step.met && step.offered_per_second == due && step.achieved_per_second < kFallen * due &&
        !was_starved(result, step))
      rates.push_back(step.achieved_per_second);
  }
  if (rates.size() < 2) return std::nullopt;
  return SlowPeriod{std::max(rates[0], rates[1]), 0,
                    "the disk slowed down during the capacity test"};
}

void lower_to(const SlowPeriod& slow, CapacityResult& result) {
  const double before = *result.commits_per_second;
  const double capacity = std::min(before, slow.per_second);
  result.slowed = Slowed{before, slow.share};
  result.commits_per_second = capacity;
  result.ci95 = Interval{std::min(capacity, slow.share * before), capacity};
  result.at_least &= capacity == before;
  result.cheaper_per_second.reset();
  if (result.headroom) *result.headroom *= capacity / before;
  result.limited_by = LimitedBy::unknown;
  result.limit_per_second.reset();
  result.explanation = slow.explanation;
  result.remedy = "look for used-up burst credits, a full SSD cache or throttling";
}

}  // namespace

void lower_to_slowdown(Report& report) {
  CapacityResult& result = *report.probes.capacity;
  if (result.slowed || !(result.commits_per_second > 0)) return;
  if (const auto slow = in_last_steps(result)) return lower_to(*slow, result);
  if (const auto slow = in_sustained(report, result)) lower_to(*slow, result);
}

}  // namespace walprobe::advice
