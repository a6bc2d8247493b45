#include "reports/advice/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "database/tuning.hpp"
#include "reports/advice/capacity/changes.hpp"
#include "stats/judge.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

std::uint64_t pages_in(const std::vector<CheckpointFigures>& checkpoints) {
  return total_of(checkpoints).pages_written / std::max<std::size_t>(checkpoints.size(), 1);
}

// `row` is a ScheduleRow or a Trial.
std::optional<std::string> unfairness(const CheckpointResult& result, const auto& row) {
  if (row.checkpoints.empty()) return "time ran out before it was tested";
  for (const CheckpointFigures& figures : row.checkpoints) {
    if (figures.write + figures.sync <= result.deadline) continue;
    return fmt::format("a checkpoint took {}, past the deadline",
                       format_duration(figures.write + figures.sync));
  }
  for (const ScheduleRow& other : result.results) {
    if (pages_in(row.checkpoints) < pages_in(other.checkpoints))
      return "it wrote fewer pages than " + other.schedule;
  }
  if (row.commits.per_second < 0.95 * result.offered_per_second.value_or(0))
    return "it did not keep up with the requested commit rate";
  return std::nullopt;
}

std::optional<stats::Estimate> gain_in_p99(const auto& row, const auto& baseline,
                                           double confidence) {
  if (!(row.latency.p99 > 0us) || !baseline.latency.p99) return std::nullopt;
  return stats::gain_of(*baseline.latency.p99 / *row.latency.p99, baseline.p99_rounds_us,
                        row.p99_rounds_us, confidence);
}

void pick_schedule(CheckpointResult& result) {
  const auto classic = std::ranges::find(result.results, "classic", &ScheduleRow::schedule);
  const ScheduleRow* best = nullptr;
  for (ScheduleRow& row : result.results) {
    if (classic == result.results.end() || &row == &*classic || !row.fair || !classic->fair)
      continue;
    row.against_classic = stats::judge(gain_in_p99(row, *classic, 0.95));
    if (row.against_classic != stats::Ruling::better) continue;
    if (best == nullptr || row.latency.p99 < best->latency.p99) best = &row;
  }
  if (best != nullptr) result.best_schedule = best->schedule;
}

std::optional<stats::Estimate> gain_of_trial(const Sweep& sweep, const Trial& trial) {
  const Trial& own = sweep.trials.front();
  const double confidence = stats::stricter(0.95, sweep.trials.size() - 1);
  return sweep.aim == Aim::p99 ? gain_in_p99(trial, own, confidence)
                               : stats::gain_of(trial.commits, own.commits, confidence);
}

std::string from_to(std::optional<Seconds> before, std::optional<Seconds> after) {
  return before && after ? format_duration(*before) + " to " + format_duration(*after)
                         : "too few samples";
}

std::string describe_cost(const Trial& own, const Trial& trial) {
  const SettingValue& setting = trial.settings.front();
  if (setting.name == "checkpoint_flush_after" && !own.checkpoint_duration)
    return "p50 goes from " + from_to(own.latency.p50, trial.latency.p50);
  if (setting.name == "checkpoint_flush_after") {
    return fmt::format("the checkpoint's length goes from {}, and p50 from {}",
                       from_to(own.checkpoint_duration, trial.checkpoint_duration),
                       from_to(own.latency.p50, trial.latency.p50));
  }
  const bool has_p99 = own.latency.p99 && trial.latency.p99;
  std::string tail =
      has_p99 ? "p99 goes from " + from_to(own.latency.p99, trial.latency.p99)
              : "the slowest commit goes from " + from_to(own.latency.max, trial.latency.max);
  if (setting.name == "commit_delay")
    return fmt::format("each flush waits {} us while other transactions are active; {}",
                       setting.value, tail);
  if (setting.name == "wal_buffers")
    return fmt::format("{} of shared memory; {}", setting.value, tail);
  return tail;
}

std::string describe_benefit(const Sweep& sweep, const Trial& trial) {
  const Trial& own = sweep.trials.front();
  const stats::Estimate gain = gain_of_trial(sweep, trial).value();
  const std::string benefit =
      sweep.aim == Aim::p99
          ? "p99 in a checkpoint falls from " + from_to(own.latency.p99, trial.latency.p99)
          : fmt::format("{} commits/s ({} to {})", format_change(gain.value),
                        format_change(gain.low), format_change(gain.high));
  return fmt::format("{} at {}. Cost: {}", benefit, describe(sweep.workload),
                     describe_cost(own, trial));
}

void pick_trial(Sweep& sweep) {
  if (sweep.trials.empty() || !sweep.conclusion.empty()) return;
  double best = 0;
  for (unsigned at = 1; at < sweep.trials.size(); ++at) {
    const Trial& trial = sweep.trials[at];
    const auto gain = gain_of_trial(sweep, trial);
    if (!trial.fair || trial.settings.empty() || stats::judge(gain) != stats::Ruling::better ||
        gain->value <= best)
      continue;
    sweep.winner = at;
    best = gain->value;
  }
  sweep.conclusion = sweep.winner
                         ? describe_benefit(sweep, sweep.trials[*sweep.winner])
                         : "no other value was clearly better at " + describe(sweep.workload);
}

// `probes` may be const or not.
void for_each_sweep(auto& probes, auto visit) {
  if (probes.segments) std::ranges::for_each(probes.segments->sweeps, visit);
  if (probes.writer) std::ranges::for_each(probes.writer->sweeps, visit);
  if (probes.checkpoint) std::ranges::for_each(probes.checkpoint->sweeps, visit);
}

std::vector<AdvisedSetting> changes_tested(const Report& report, const CapacityResult& capacity) {
  const RunRecord& run = *report.run;
  DiskAtHand disk{capacity.wal_ceiling, capacity.sync_time.value_or(VolumeGoal{}.sync_time)};
  if (const RecoveryResult* recovery = if_ok(report.probes.recovery))
    disk.speeds = recovery->speeds;
  return explain_changes(*run.workload, run.settings, capacity.changes, disk,
                         std::max(run.options.min_headroom.value_or(1), VolumeGoal{}.headroom));
}

}  // namespace

void judge_fairness(CheckpointResult& result) {
  for (ScheduleRow& row : result.results) {
    row.unfair_because = unfairness(result, row);
    row.fair = !row.unfair_because;
  }
  for (Sweep& sweep : result.sweeps) {
    for (Trial& trial : sweep.trials) trial.fair = !unfairness(result, trial);
  }
}

void pick_winners(Probes& probes) {
  if (probes.checkpoint) pick_schedule(*probes.checkpoint);
  for_each_sweep(probes, pick_trial);
}

void advise_settings(const Report& report, Recommendation& advice) {
  const auto add = [&](const AdvisedSetting& setting) {
    if (std::ranges::count(advice.settings, setting.name, &AdvisedSetting::name) == 0)
      advice.settings.push_back(setting);
  };
  const bool has_workload = report.run && report.run->workload;
  const CapacityResult* capacity = has_workload ? if_ok(report.probes.capacity) : nullptr;
  if (capacity != nullptr) std::ranges::for_each(changes_tested(report, *capacity), add);
  for_each_sweep(report.probes, [&](const Sweep& sweep) {
    if (!sweep.winner || sweep.method != advice.wal_sync_method) return;
    // Whole segments are the better test of the same settings.
    if (const SegmentsResult* whole = if_ok(report.probes.segments);
        whole != nullptr && &sweep != whole->sweeps.data() &&
        sweep.trials.front().settings.front().name == "wal_init_zero")
      return;
    for (const SettingValue& setting : sweep.trials.at(*sweep.winner).settings) {
      // A gain flat out says nothing of the user's own load, at which these were judged.
      if (capacity == nullptr || !database::is_tuned(setting.name))
        add({setting.name, setting.value, sweep.conclusion});
    }
  });
  if (!has_workload) return;
  // Without recycling, a filled pg_wal is used once and is then gone.
  if (std::ranges::any_of(advice.settings, [](const AdvisedSetting& setting) {
        return setting.name == "wal_recycle" && setting.value == "off";
      }))
    std::erase_if(advice.settings,
                  [](const AdvisedSetting& setting) { return setting.name == "min_wal_size"; });
  for (const AdvisedSetting& setting : report.run->workload->settings) {
    // A capacity holds only under the value with which it was tested.
    const bool was_tested =
        capacity == nullptr || setting.value == show_setting(report.run->settings, "max_wal_size");
    if (setting.name == "max_wal_size" && was_tested) add(setting);
  }
}

}  // namespace walprobe::advice
