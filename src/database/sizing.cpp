#include "database/sizing.hpp"

#include <array>
#include <cstdlib>
#include <utility>

#include "database/dry_run.hpp"
#include "stats/search.hpp"

namespace walprobe::database {
namespace {

constexpr double kPrecision = 0.03;
// No volume is sold with less, and below it a single batch of pages would decide.
constexpr double kLeastMiB = 14;
// Amazon and Azure sell no more than a quarter of a MiB/s for each IOPS.
constexpr double kLeastOperationsPerMiB = 4;

// An order is made of round figures from 10 up, about a ninth apart, so that a rerun seldom changes
// it.
double rung(int number) {
  constexpr std::array kDecade{10, 11, 12, 14, 16, 18, 20, 22, 25, 27, 30,
                               33, 36, 40, 45, 50, 55, 60, 70, 80, 90};
  constexpr int kRungs = kDecade.size();
  const auto [decades, within] = std::div(number, kRungs);
  const double value = kDecade.at(static_cast<std::size_t>(within)) * std::pow(10, decades);
  return value == 120 ? *kBaselineVolume.bytes / kMiB : value;
}

int first_rung_from(double value) {
  int number = 0;
  while (rung(number) < value) ++number;
  return number;
}

int lowest_rung_that(int from, const std::function<bool(int)>& holds) {
  constexpr int kMostRungs = 128;
  int misses = from - 1;
  int enough = from;
  for (int stride = 2; enough - from < kMostRungs && !holds(enough); stride *= 2)
    misses = std::exchange(enough, enough + stride);
  while (enough - misses > 1) {
    const int middle = (misses + enough) / 2;
    (holds(middle) ? enough : misses) = middle;
  }
  return enough;
}

// Volumes count their operations by the second, and pace their bytes.
Storage storage_with(const Trial& trial, const DiskUse& caps, Contents contents) {
  Storage storage{.latency = trial.latency, .dirty_limit_bytes = trial.dirty_limit_bytes};
  if (contents != Contents::everything) storage.data.emplace();
  (contents == Contents::data ? *storage.data : storage.wal) = {caps, 1s};
  return storage;
}

}  // namespace

double rate_to_hold(const DatabaseModel& model, const VolumeGoal& goal) {
  return *model.commits_per_second * goal.headroom / kProvenShare;
}

Trial trial_of(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal) {
  // With fewer, chance would decide how many of them meet a burst.
  constexpr double kFewestRequests = 10'000;
  Stretch stretch =
      long_stretch(dry_run(model, settings, rate_to_hold(model, goal)).cycle, goal.writeback);
  const Cycle& cycle = stretch.cycle;
  const Seconds wanted(kFewestRequests /
                       std::max(cycle.commits_per_second, cycle.reads_per_second() / 10));
  stretch.timed += std::max(std::ceil((wanted - stretch.timed) / cycle.length), 0.0) * cycle.length;
  return {std::move(stretch), goal.sync_time, goal.target_p99};
}

bool holds_with(const Trial& trial, const DiskUse& caps, Contents contents) {
  return holds(storage_with(trial, caps, contents), trial.stretch, trial.target);
}

std::optional<DiskUse> least_caps(const Trial& trial, Contents contents) {
  if (!holds_with(trial, {})) return std::nullopt;
  const Demand demand = demand_of(trial.stretch.cycle, trial.latency);
  // A volume under the mean would fall behind for ever, however well it began.
  const DiskUse mean = contents == Contents::wal    ? demand.wal
                       : contents == Contents::data ? demand.data()
                                                    : demand.all();
  const int mib = lowest_rung_that(
      first_rung_from(std::max(*mean.bytes / kMiB, kLeastMiB)),
      [&](int number) { return holds_with(trial, {.bytes = rung(number) * kMiB}, contents); });
  const int operations = lowest_rung_that(first_rung_from(*mean.operations), [&](int number) {
    return holds_with(trial, {.operations = rung(number)}, contents);
  });
  const auto raised_by = [&](int rungs) -> DiskUse {
    const double most_mib = rung(mib + rungs);
    return {rung(std::max(operations + rungs, first_rung_from(kLeastOperationsPerMiB * most_mib))),
            most_mib * kMiB};
  };
  // Each alone may use up the lateness that is allowed, so together both need a little more.
  return raised_by(lowest_rung_that(
      1, [&](int rungs) { return holds_with(trial, raised_by(rungs), contents); }));
}

double price_of(const DiskUse& caps) {
  constexpr double kOperationsForOneMiB = 8;
  return *caps.operations + kOperationsForOneMiB * *caps.bytes / kMiB;
}

Split split_of(const Trial& trial, const DiskUse& caps, std::optional<double> DiskUse::* measure) {
  // Clearly under the least that holds, which is up to two rungs below the order.
  constexpr double kTooLittle = 0.7;
  DiskUse lower;
  lower.*measure = kTooLittle * *(caps.*measure);
  const bool may_follow_bytes =
      measure == &DiskUse::operations &&
      *caps.operations == rung(first_rung_from(kLeastOperationsPerMiB * *caps.bytes / kMiB));
  if (may_follow_bytes && holds_with(trial, lower)) return split_of(trial, caps, &DiskUse::bytes);
  const Demand demand = demand_of(trial.stretch.cycle, trial.latency);
  const double all = *(demand.all().*measure);
  return split_of_lateness(storage_with(trial, lower, Contents::everything), trial.stretch,
                           trial.target)
      .value_or(Split{*(demand.wal.*measure) / all, *(demand.page_writes.*measure) / all,
                      *(demand.reads.*measure) / all, 0, 0});
}

std::optional<Micros> slowest_latency(Trial trial) {
  constexpr Micros kQuickest = 20us;
  const Micros given = trial.latency;
  const auto holds_at = [&](double micros) {
    trial.latency = Micros(micros);
    return holds_with(trial, {});
  };
  if (given <= kQuickest || !holds_at(kQuickest.count())) return std::nullopt;
  return Micros(stats::bisect(kQuickest.count(), given.count(), kPrecision, holds_at));
}

std::optional<unsigned> fewest_clients(Trial trial) {
  constexpr double kMost = 4096;
  const double given = trial.stretch.cycle.clients;
  const auto holds_at = [&](double clients) {
    trial.stretch.cycle.clients = static_cast<unsigned>(clients);
    return holds_with(trial, {});
  };
  if (!holds_at(kMost)) return std::nullopt;
  return static_cast<unsigned>(stats::bisect(kMost, given, kPrecision, holds_at));
}

}  // namespace walprobe::database
