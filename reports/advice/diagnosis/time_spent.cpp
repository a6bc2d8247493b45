#include "reports/advice/diagnosis/time_spent.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace walprobe::advice {
namespace {

// What a processor needs to copy a page to or from the kernel's cache. docs/benchmarks.md has the
// figures behind this and the next.
constexpr Seconds kCachedPage = 5us;

// The most time that copying takes, for each unit of the server's own work on the pages. From
// version 18 on a session also waits its turn for an I/O worker.
double most_copying_for_work(const ServerSeen& seen) {
  return seen.counters.front().sample.major >= 18 ? 6 : 3;
}

// How many of a group's waiters the disk accounts for.
struct DiskWaiters {
  double least = 0;
  double most = 0;
};

// A copy takes longer by as much as the processors are overbooked, which the server does not show.
// At worst all who want one share a single processor.
DiskWaiters judged_by_pace(double waiters, double on_cpu, double pages) {
  const auto beyond = [&](double cached) { return std::max(waiters - cached, 0.0); };
  const double copying = pages * kCachedPage.count();
  return {copying >= 1 ? 0 : beyond(copying * std::max(1.0, on_cpu / (1 - copying))),
          beyond(copying)};
}

// Requests under way on average, of the kinds that the group waits for. Null if some are not seen.
std::optional<double> requests_under_way(Cause group, const ServerSeen& seen) {
  if (!seen.has_all_devices) return std::nullopt;
  const auto under_way = [](const std::optional<Requests>& requests) {
    return requests ? requests->per_second * Seconds(requests->time.value_or(0us)).count() : 0;
  };
  double sum = 0;
  for (const ServerDevice& device : seen.devices) {
    const DeviceFigures& figures = device.figures;
    // A cgroup keeps its queue above the device.
    if (figures.state == DeviceState::at_cap && !device.io_limits.empty()) return std::nullopt;
    // Nothing has finished, and so nothing has been counted.
    if (figures.traffic.busy_share > 0.9 && figures.queue < 0.5) return std::nullopt;
    sum += under_way(figures.reads) + (group == Cause::reads ? 0 : under_way(figures.writes));
  }
  return sum;
}

DiskWaiters disk_waiters(Cause group, const ByCause& processes, const ByCause& pages,
                         const ServerSeen& seen) {
  const double waiters = processes.at(group);
  const double on_cpu = count_of(processes, Cause::cpu);
  const double beyond_work = std::max(waiters - most_copying_for_work(seen) * on_cpu, 0.0);
  const DiskWaiters by_pace = count_of(pages, group) > 0
                                  ? judged_by_pace(waiters, on_cpu, pages.at(group))
                                  : DiskWaiters{beyond_work, waiters};
  const auto requests = requests_under_way(group, seen);
  if (!requests) return by_pace;
  // The device does not count the way there and back. And all may be waiting for the same request.
  const double served = 2 * *requests;
  const double explained = std::min(by_pace.most, served * std::max(waiters, 1.0));
  // Waits that no cache can account for are not cleared by an idle device: a layer above it may be
  // stuck.
  return {std::min(std::max(by_pace.least, served), explained),
          std::max(explained, std::min(by_pace.least, beyond_work))};
}

std::vector<std::string> commonest_events(Cause group, const WaitTally& tally) {
  constexpr std::size_t kMostNamed = 3;
  if (!tally.events.contains(group)) return {};
  const std::map<std::string, double>& counts = tally.events.at(group);
  std::vector<std::string> events;
  events.reserve(counts.size());
  for (const auto& [event, count] : counts) events.push_back(event);
  std::ranges::stable_sort(events, std::greater{},
                           [&](const std::string& event) { return counts.at(event); });
  events.resize(std::min(events.size(), kMostNamed));
  return events;
}

}  // namespace

Cause TimeSpent::largest() const {
  ByCause rivals = by_cause;
  if (2 * disks_part_of(rivals) >= total())
    std::erase_if(rivals, [](const auto& entry) { return !is_of_disk(entry.first); });
  return rivals.empty() ? Cause::none
                        : std::ranges::max_element(rivals, {}, &ByCause::value_type::second)->first;
}

TimeSpent time_spent(const ByCause& sightings, const ByCause& pages, const ServerSeen& seen) {
  ByCause processes = sightings;
  for (auto& [group, count] : processes) count /= seen.waits.looks;
  TimeSpent time{processes};
  for (const Cause group : {Cause::reads, Cause::page_writes, Cause::temp_files}) {
    if (!processes.contains(group)) continue;
    const DiskWaiters disks = disk_waiters(group, processes, pages, seen);
    const double cached = processes[group] - disks.most;
    time.by_cause[group] = disks.most;
    time.by_cause[Cause::cpu] += cached;
    time.doubtful += disks.most - disks.least;
    if (group == Cause::reads) time.cached_reads = cached;
  }
  return time;
}

std::vector<WaitShare> shares_of(const TimeSpent& time, const WaitTally& tally) {
  std::vector<WaitShare> shares;
  for (const auto& [group, count] : time.by_cause) {
    if (count > 0)
      shares.push_back({.group = group,
                        .share = time.share_of(group),
                        .events = commonest_events(group, tally)});
  }
  std::ranges::stable_sort(shares, std::greater{}, &WaitShare::share);
  return shares;
}

IsDisk ruling_on(const TimeSpent& time, Cause cause, double saved) {
  constexpr double kWorthTelling = 0.25;
  const double sure = saved - time.doubtful / time.total();
  if (is_of_disk(cause) && sure >= 0.5) return IsDisk::yes;
  if (sure >= kWorthTelling) return IsDisk::partly;
  return is_of_disk(cause) || cause == Cause::unknown ||
                 saved + time.share_of(Cause::unknown) >= kWorthTelling
             ? IsDisk::unknown
             : IsDisk::no;
}

std::string words_for(Cause cause, const WaitTally& tally) {
  constexpr auto kWords =
      names("WAL syncs", "reads", "page writes", "temporary files", "locks",
            "the server's internal locks", "a synchronous standby", "commit_delay", "the CPU",
            "the application", "waits that walprobe cannot classify", "nothing");
  if (cause == Cause::locks && 2 * tally.row_locks > count_of(tally.sessions, cause))
    return "row locks";
  return std::string(kWords.at(static_cast<std::size_t>(cause)));
}

std::string as_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace walprobe::advice
