#include "database/sizing.hpp"

#include <array>
#include <cstdlib>
#include <utility>

#include "database/dry_run.hpp"
#include "stats/search.hpp"

namespace walprobe::database {
namespace {

constexpr double kPrecision = 0.03;
// The lowest bandwidth that is tried. No volume is sold with less, and below it a single batch of
// pages would decide the result.
constexpr double kLeastMiB = 14;
// Amazon and Azure sell no more than a quarter of a MiB/s for each IOPS.
constexpr double kLeastOperationsPerMiB = 4;

// Caps are advised in round figures, so that a rerun seldom changes the advice. The figures start
// at 10 and are about a ninth apart. This returns the one with index `number`. 120 is replaced by
// 125, the MiB/s of the baseline volume.
double round_cap(int number) {
  constexpr std::array kDecade{10, 11, 12, 14, 16, 18, 20, 22, 25, 27, 30,
                               33, 36, 40, 45, 50, 55, 60, 70, 80, 90};
  constexpr int kStepsPerDecade = kDecade.size();
  const auto [decades, within] = std::div(number, kStepsPerDecade);
  const double value = kDecade.at(static_cast<std::size_t>(within)) * std::pow(10, decades);
  return value == 120 ? *kBaselineVolume.bytes / kMiB : value;
}

int round_cap_index(double value) {
  int number = 0;
  while (round_cap(number) < value) ++number;
  return number;
}

// Finds the lowest index, from `from` up, for which `holds` is true. It doubles its stride until an
// index passes, and then bisects.
int lowest_passing_index(int from, const std::function<bool(int)>& holds) {
  constexpr int kMostSteps = 128;
  int failing = from - 1;
  int enough = from;
  for (int stride = 2; enough - from < kMostSteps && !holds(enough); stride *= 2)
    failing = std::exchange(enough, enough + stride);
  while (enough - failing > 1) {
    const int middle = (failing + enough) / 2;
    (holds(middle) ? enough : failing) = middle;
  }
  return enough;
}

// Cloud volumes count operations per second, but pace bytes evenly. So the modelled volume may save
// up one second of operations and no bytes.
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
  // The period is extended to have this many requests. With fewer, chance would decide how many of
  // them meet a burst.
  constexpr double kFewestRequests = 10'000;
  TestPeriod period =
      long_period(dry_run(model, settings, rate_to_hold(model, goal)).cycle, goal.writeback);
  const Cycle& cycle = period.cycle;
  const Seconds wanted(kFewestRequests /
                       std::max(cycle.commits_per_second, cycle.reads_per_second() / 10));
  period.timed += std::max(std::ceil((wanted - period.timed) / cycle.length), 0.0) * cycle.length;
  return {std::move(period), goal.sync_time, goal.target_p99};
}

bool holds_with(const Trial& trial, const DiskUse& caps, Contents contents) {
  return holds(storage_with(trial, caps, contents), trial.period, trial.target);
}

std::optional<DiskUse> least_caps(const Trial& trial, Contents contents) {
  if (!holds_with(trial, {})) return std::nullopt;
  const Demand demand = demand_of(trial.period.cycle, trial.latency);
  // The search starts at the mean demand, because a volume with lower caps would fall further and
  // further behind, even if it passed a short trial.
  const DiskUse mean = contents == Contents::wal    ? demand.wal
                       : contents == Contents::data ? demand.data()
                                                    : demand.all();
  const int mib_index = lowest_passing_index(
      round_cap_index(std::max(*mean.bytes / kMiB, kLeastMiB)),
      [&](int number) { return holds_with(trial, {.bytes = round_cap(number) * kMiB}, contents); });
  const int operations = lowest_passing_index(round_cap_index(*mean.operations), [&](int number) {
    return holds_with(trial, {.operations = round_cap(number)}, contents);
  });
  const auto raised_by = [&](int steps) -> DiskUse {
    const double most_mib = round_cap(mib_index + steps);
    return {
        round_cap(std::max(operations + steps, round_cap_index(kLeastOperationsPerMiB * most_mib))),
        most_mib * kMiB};
  };
  // Each cap was found with the other one off. Together they delay more commits, so both are raised
  // by at least one step, and further until the target is met.
  return raised_by(lowest_passing_index(
      1, [&](int steps) { return holds_with(trial, raised_by(steps), contents); }));
}

double price_of(const DiskUse& caps) {
  constexpr double kOperationsForOneMiB = 8;
  return *caps.operations + kOperationsForOneMiB * *caps.bytes / kMiB;
}

Split split_of(const Trial& trial, const DiskUse& caps, std::optional<double> DiskUse::* measure) {
  // The cap is lowered to this share to see what then makes requests late. That is clearly below
  // the lowest cap that passes, which is up to two steps below the advised one.
  constexpr double kTooLittle = 0.7;
  DiskUse lower;
  lower.*measure = kTooLittle * *(caps.*measure);
  // The IOPS may be only the minimum that is sold with this bandwidth. If fewer would pass, the
  // bandwidth is what needs explaining.
  const bool may_follow_bytes =
      measure == &DiskUse::operations &&
      *caps.operations == round_cap(round_cap_index(kLeastOperationsPerMiB * *caps.bytes / kMiB));
  if (may_follow_bytes && holds_with(trial, lower)) return split_of(trial, caps, &DiskUse::bytes);
  const Demand demand = demand_of(trial.period.cycle, trial.latency);
  const double all = *(demand.all().*measure);
  return split_of_lateness(storage_with(trial, lower, Contents::everything), trial.period,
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
  const double given = trial.period.cycle.clients;
  const auto holds_at = [&](double clients) {
    trial.period.cycle.clients = static_cast<unsigned>(clients);
    return holds_with(trial, {});
  };
  if (!holds_at(kMost)) return std::nullopt;
  return static_cast<unsigned>(stats::bisect(kMost, given, kPrecision, holds_at));
}

}  // namespace walprobe::database
