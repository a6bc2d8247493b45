#include "reports/advice/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/contest.hpp"
#include "reports/advice/rules.hpp"
#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

std::uint64_t pages_written_by(const ScheduleRow& row) {
  std::uint64_t pages = 0;
  for (const CheckpointFigures& figures : row.checkpoints) pages += figures.pages_written;
  return pages;
}

std::optional<std::string> unfairness(const CheckpointResult& result, const ScheduleRow& row) {
  if (row.checkpoints.empty()) return "time ran out before its turn";
  for (const CheckpointFigures& figures : row.checkpoints) {
    if (figures.write + figures.sync <= result.deadline) continue;
    return fmt::format("a checkpoint took {}, past the deadline",
                       format_duration(figures.write + figures.sync));
  }
  for (const ScheduleRow& other : result.results) {
    if (pages_written_by(row) < pages_written_by(other))
      return "it wrote fewer pages than " + other.schedule;
  }
  if (row.commits.per_second < 0.95 * result.offered_per_second.value_or(0))
    return "it did not take all the commits offered";
  return std::nullopt;
}

// Several values are tried, so each must clear a higher bar than a single comparison would.
std::optional<stats::Estimate> gain_of(const Sweep& sweep, const Trial& trial) {
  const Trial& own = sweep.trials.front();
  const double confidence =
      1 - 0.05 / static_cast<double>(std::max<std::size_t>(sweep.trials.size() - 1, 1));
  return sweep.aim == Aim::p99
             ? stats::paired_ratio(own.p99_rounds_us, trial.p99_rounds_us, confidence)
             : stats::paired_ratio(trial.commits.rounds, own.commits.rounds, confidence);
}

std::string from_to(std::optional<Seconds> before, std::optional<Seconds> after) {
  return before && after ? format_duration(*before) + " to " + format_duration(*after)
                         : "too few samples";
}

std::string describe_cost(const Trial& own, const Trial& trial) {
  const SettingValue& setting = trial.settings.front();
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
    return fmt::format("each flush waits {} us while others are active; {}", setting.value, tail);
  if (setting.name == "wal_buffers")
    return fmt::format("{} of shared memory; {}", setting.value, tail);
  return tail;
}

}  // namespace

void judge_fairness(CheckpointResult& result) {
  for (ScheduleRow& row : result.results) {
    row.unfair_because = unfairness(result, row);
    row.fair = !row.unfair_because;
  }
}

Effect effect_of(const ScheduleRow& row, const ScheduleRow& baseline) {
  const auto ratio = ratio_of(baseline.p99_rounds_us, row.p99_rounds_us);
  if (!row.fair || !ratio) return Effect::not_comparable;
  if (ratio->ci95[0] >= kMargin) return Effect::helps;
  return ratio->ci95[1] * kMargin <= 1 ? Effect::hurts : Effect::no_clear_effect;
}

const ScheduleRow* best_schedule(const CheckpointResult& result) {
  const auto classic = std::ranges::find(result.results, "classic", &ScheduleRow::schedule);
  const ScheduleRow* best = nullptr;
  for (const ScheduleRow& row : result.results) {
    if (classic == result.results.end() || effect_of(row, *classic) != Effect::helps) continue;
    if (best == nullptr || row.latency.p99 < best->latency.p99) best = &row;
  }
  return best;
}

const Trial* winning_trial(const Sweep& sweep) {
  const Trial* winner = nullptr;
  double best = 0;
  for (const Trial& trial : sweep.trials) {
    const auto gain = gain_of(sweep, trial);
    if (!trial.fair || trial.settings.empty() || !gain || gain->low < kMargin ||
        gain->value <= best)
      continue;
    winner = &trial;
    best = gain->value;
  }
  return winner;
}

std::string describe(const Trial& trial) {
  std::vector<std::string> parts;
  parts.reserve(trial.settings.size());
  for (const SettingValue& setting : trial.settings)
    parts.push_back(setting.name + " = " + setting.value);
  return join(parts, ", ");
}

std::string describe_benefit(const Sweep& sweep, const Trial& trial) {
  const Trial& own = sweep.trials.front();
  const stats::Estimate gain = gain_of(sweep, trial).value();
  const std::string benefit =
      sweep.aim == Aim::p99
          ? "p99 in a checkpoint falls from " + from_to(own.latency.p99, trial.latency.p99)
          : fmt::format("{} commits/s ({} to {})", format_change(gain.value),
                        format_change(gain.low), format_change(gain.high));
  return fmt::format("{} at {}. Cost: {}", benefit, walprobe::describe(sweep.workload),
                     describe_cost(own, trial));
}

void advise_settings(const Report& report, Recommendation& advice) {
  std::vector<Sweep> sweeps;
  if (const auto* writer = if_ok(report.probes.writer)) sweeps = writer->sweeps;
  if (const auto* schedules = if_ok(report.probes.checkpoint)) {
    sweeps.insert(sweeps.end(), schedules->sweeps.begin(), schedules->sweeps.end());
  }
  for (const Sweep& sweep : sweeps) {
    const Trial* winner = winning_trial(sweep);
    if (winner == nullptr || sweep.method != advice.wal_sync_method) continue;
    for (const SettingValue& setting : winner->settings) {
      advice.settings.push_back({setting.name, setting.value, describe_benefit(sweep, *winner)});
    }
  }
}

void add_sustained_findings(const Report& report, Findings& findings) {
  const SustainedResult* sustained = if_ok(report.probes.sustained);
  if (sustained == nullptr) return;
  if (const auto& slowdown = sustained->slowdown) {
    findings.push_back(
        {"slowdown", Severity::warning,
         fmt::format("after {} of steady writing the commit rate fell to {:.0f}% and stayed there",
                     format_duration(slowdown->after), 100 * slowdown->ratio),
         fmt::format(
             "plan for {} commits/s; look for spent burst credits, a full SSD cache or throttling",
             format_number(sustained->capacity.per_second.value_or(0)))});
  }
  if (sustained->reached_write_limit) {
    findings.push_back({"write_limit_reached", Severity::info,
                        fmt::format("the sustained load stopped after {}, having written {}",
                                    format_duration(sustained->duration.value_or(0s)),
                                    format_size(sustained->bytes_written)),
                        "raise --max-write to go on longer"});
  }
}

}  // namespace walprobe::advice
