#include "reports/model/results/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace walprobe {
namespace {

// Includes enough figures to tell two workloads apart.
std::string describe_workload(const DatabaseModel& workload) {
  if (workload.is_built_in()) return "the built-in workload";
  const double reads = workload.page_reads_per_second;
  return fmt::format("{} commits, {} WAL bytes{} and {} pages a second from {} clients",
                     format_number(workload.commits_per_second.value_or(0)),
                     format_number(workload.wal_bytes_per_second),
                     reads > 0 ? ", " + format_number(reads) + " reads" : "",
                     format_number(workload.page_writes_per_second), workload.clients);
}

}  // namespace

const CapacityStep* bounding_step(const CapacityResult& result) {
  if (result.steps.empty()) return nullptr;
  const double found =
      result.slowed ? result.slowed->before_per_second : result.commits_per_second.value_or(0);
  return &*std::ranges::min_element(result.steps, {}, [&](const CapacityStep& step) {
    const bool bounds = !step.met && step.offered_per_second >= found;
    return std::tuple(!step.is_long, !bounds,
                      bounds ? step.offered_per_second : -step.offered_per_second);
  });
}

double processors_needed(const CapacityResult& result, const CapacityStep& step) {
  double share = step.cpu_share;
  for (const CapacityStep& other : result.steps) {
    if (other.met && other.offered_per_second <= step.offered_per_second)
      share = std::max(share, other.cpu_share);
  }
  return share;
}

bool was_starved(const CapacityResult& result, const CapacityStep& step) {
  const Micros worst = std::max({step.latency.p99.value_or(step.latency.max.value_or(0us)),
                                 step.read_p99.value_or(0us), result.target_p99});
  return !step.met && step.checkpoint_in_time && step.cpu_wait >= worst / 2;
}

double strain_of(const CapacityResult& result, const CapacityStep& step) {
  const double strain = std::max(step.latency.p99.value_or(step.latency.max.value_or(0us)),
                                 step.read_p99.value_or(0us)) /
                        result.target_p99;
  return step.met || strain > 1 ? strain : HUGE_VAL;
}

bool is_unsettled(const CapacityResult& result) {
  if (result.commits_per_second) return false;
  const CapacityStep* bound = bounding_step(result);
  return result.out_of_time || (bound != nullptr && was_starved(result, *bound));
}

void name_figures(const CapacityResult& result, Figures& figures) {
  const CapacityStep* bound = bounding_step(result);
  if (bound == nullptr) return;
  Figure figure{
      .name = "capacity",
      .conditions = fmt::format(" ({}, p99 within {})", describe_workload(result.workload),
                                format_duration(result.target_p99)),
      .row = &result,
      .limited_by = name(result.limited_by)};
  if (!result.workload.is_built_in()) figure.own_rate = result.workload.commits_per_second;
  if (result.at_least) figure.bound = Bound::at_least;
  if (!result.commits_per_second) figure.bound = is_unsettled(result) ? Bound::under : Bound::none;
  figure.most_without_changes = result.most_without_changes();
  figure.doubt = result.doubt;
  figure.no_room = result.no_room;
  figures.add(figure, Quantity::capacity,
              result.commits_per_second.value_or(bound->offered_per_second), result.ci95);
}

std::string describe(LimitedBy limit) {
  constexpr auto kWords =
      names("slow syncs", "IOPS", "bandwidth", "a cgroup's I/O limit", "the CPU", "other I/O",
            "stalls", "an unknown cause", "the number of clients");
  static_assert(kWords.size() == names_of(LimitedBy{}).size());
  return std::string(kWords.at(static_cast<std::size_t>(limit)));
}

}  // namespace walprobe
