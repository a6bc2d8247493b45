// Whether a disk is enough for the user's own workload, and what that answer rests on.
#include <fmt/format.h>
#include <cmath>

#include "reports/advice/capacity/sizing.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// Estimates the volume that would be enough. If the estimate says that this disk's caps are already
// enough, the model has missed the real cause, and nothing is said.
void say_what_is_needed(const Settings& settings, CapacityResult& result) {
  if (result.data_ceiling || !result.sync_time) return;
  const VolumeNeed need = need_of(
      result.workload, settings, {*result.required_headroom, result.target_p99, *result.sync_time});
  if (need.caps.iops &&
      seconds_for({need.caps.iops, need.caps.bytes_per_second}, result.wal_ceiling) <= 1)
    return;
  result.needs = need;
  result.remedy =
      fmt::format("estimated need for {}: {}",
                  need.goal.headroom == 1 ? "your peak"
                                          : format_number(need.goal.headroom) + " times your peak",
                  describe(need));
}

void add_late_writeback(const CapacityResult& result, Findings& findings) {
  const CapacityStep* step = bounding_step(result);
  const Seconds held = std::min(result.writeback.value_or(0s), result.workload.checkpoint_interval);
  if (step == nullptr || !step->is_long || !step->has_long_burst() ||
      held <= database::kUsualWriteback)
    return;
  findings.push_back(raised(
      "late_writeback",
      fmt::format(
          "this kernel keeps pages dirty for {}, so write bursts are {} times the usual size",
          format_duration(*result.writeback), format_number(held / database::kUsualWriteback)),
      "set vm.dirty_expire_centisecs = 3000, and run again"));
}

// The search forgives a miss below the capacity as noise. That is no longer safe when the misses
// outnumber the passes. The bottom of the interval lies under all of them.
std::optional<Doubt> doubt_from_misses(const CapacityResult& result) {
  if (!result.commits_per_second || !result.ci95) return std::nullopt;
  unsigned steps = 0;
  unsigned misses = 0;
  for (const CapacityStep& step : result.steps) {
    // A stored rate has been rounded.
    if (step.is_long != result.confirmed ||
        step.offered_per_second > 1.001 * *result.commits_per_second)
      continue;
    ++steps;
    if (!step.met) ++misses;
  }
  if (misses < 2 || 2 * misses <= steps) return std::nullopt;
  return Doubt{fmt::format("{} of {} tests at up to {} commits/s missed the target", misses, steps,
                           format_number(*result.commits_per_second)),
               "run again when the host and the disk are quiet", (*result.ci95)[0]};
}

std::optional<Doubt> doubt_about(const Report& report, const CapacityResult& result) {
  if (report.durability.verdict == Verdict::unsafe)
    return Doubt{"syncs do not reach the disk", "fix the critical findings, and run again"};
  if (!result.workload.is_built_in()) {
    if (result.untested)
      return Doubt{*result.untested,
                   "capture the peak with --dbname for two checkpoint intervals, and run again"};
    if (!result.sync_time) return Doubt{"the sync time was not measured", "run again"};
    if (database::lock_wait_exceeds_target(*result.sync_time, result.target_p99))
      return Doubt{
          "commits that wait for a row lock would miss the target",
          fmt::format("use a faster disk, or give --target-p99 {:.0f}ms if that is acceptable",
                      std::ceil(4 * result.sync_time->count() / 1000))};
    if (!result.confirmed)
      return Doubt{"no long test confirmed it",
                   "run again with more free space, and without --time, --max-size or --max-write"};
  }
  if (!result.slowed) return doubt_from_misses(result);
  return Doubt{"the disk slowed down during the run",
               "run again at once, while the disk is still slow",
               result.slowed->share * result.slowed->before_per_second};
}

}  // namespace

void decide_enough(Report& report) {
  if (if_ok(report.probes.capacity) == nullptr) return;
  lower_to_slowdown(report);
  CapacityResult& result = *report.probes.capacity;
  if (report.run && report.run->workload)
    result.untested = untested_work(*report.run->workload, result.workload);
  result.doubt = doubt_about(report, result);
  if (result.workload.is_built_in()) return;
  if (holds_a_cluster(report)) result.no_room = lack_of_room(report, result.workload);
  result.required_headroom = report.run ? report.run->options.min_headroom.value_or(1) : 1;
  const LimitResult limit = figure_limits(report, {.min_headroom = result.required_headroom}).at(0);
  const bool unproven = limit.status == LimitStatus::unproven;
  result.enough = unproven ? Enough::unproven : limit.passed() ? Enough::yes : Enough::no;
  result.enough_needs_changes = result.enough == Enough::yes && result.most_without_changes() == 0;
  result.enough_is_close = limit.too_close;
  result.why_unproven =
      unproven ? std::optional(Doubt{limit.note, limit.proof.value_or("")}) : std::nullopt;
}

void size_the_shortfall(Report& report) {
  if (!report.run || if_ok(report.probes.capacity) == nullptr) return;
  CapacityResult& result = *report.probes.capacity;
  if (result.enough == Enough::no && !result.no_room && !result.slowed)
    say_what_is_needed(tested_settings(report), result);
}

void add_workload_findings(const Report& report, Findings& findings) {
  if (!report.run || !report.run->workload) return;
  std::ranges::copy(doubts_about(*report.run->workload, report.run->settings),
                    std::back_inserter(findings));
  if (const CapacityResult* result = if_ok(report.probes.capacity)) {
    std::ranges::copy(
        doubts_about(result->workload, result->sync_time.value_or(0us), result->target_p99),
        std::back_inserter(findings));
    add_late_writeback(*result, findings);
    if (result->commits_per_second && !result->confirmed)
      findings.push_back(
          raised("not_confirmed",
                 "there was not enough time or space for the long test that confirms the capacity",
                 "leave out --time, --max-size and --max-write"));
  }
  findings.push_back(
      raised("workload_simplified",
             "the test load has your workload's commits, WAL, page writes and reads. It has no row "
             "locks, query time or replication, and those may limit a real server first",
             "leave room for those, for example with --min-headroom 2"));
}

}  // namespace walprobe::advice
