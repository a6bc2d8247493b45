// Every checkpoint schedule, with the same pages, commits and deadline.
#include <fmt/core.h>

#include <algorithm>

#include "probes/test_database.hpp"
#include "reports/advice/tuning.hpp"
#include "reports/model/setting_values.hpp"
#include "workload/rounds.hpp"

namespace walprobe::probes {
namespace {

// The share of the time to its deadline that a checkpoint would take flat out. It leaves `classic`,
// which does all its I/O after the writes, room to finish.
constexpr double kCheckpointDuty = 0.18;

struct ScheduleTally {
  const checkpoint::Schedule* schedule;
  std::uint64_t flush_after_bytes;
  std::vector<CheckpointUnderLoad> runs;
};

std::vector<ScheduleTally> schedule_candidates(std::uint64_t own_flush_after, bool hints_work) {
  std::vector<ScheduleTally> tallies;
  for (const auto& schedule : checkpoint::all_schedules())
    tallies.push_back({&schedule, own_flush_after});
  for (const std::uint64_t bytes : {std::uint64_t{0}, 64 * kKiB, 256 * kKiB, 2 * kMiB}) {
    if (hints_work && bytes != own_flush_after)
      tallies.push_back({&checkpoint::todays_schedule(), bytes});
  }
  return tallies;
}

ScheduleRow schedule_row(const ScheduleTally& tally, const std::vector<double>& rates) {
  ScheduleRow row{std::string(tally.schedule->name), std::string(tally.schedule->origin)};
  row.commits = rate_of(rates);
  row.full_page_images.resize(kImageParts);
  stats::Histogram latency;
  for (const CheckpointUnderLoad& run : std::span(tally.runs).first(rates.size())) {
    latency.merge(run.commits.latency);
    if (const auto p99 = run.commits.latency.percentile(0.99))
      row.p99_rounds_us.push_back(p99->count());
    row.checkpoints.push_back(figures_of(run.checkpoint, run.commits.started));
    std::ranges::transform(row.full_page_images, run.images, row.full_page_images.begin(),
                           std::plus{});
  }
  if (row.p99_rounds_us.size() < rates.size()) row.p99_rounds_us.clear();
  row.latency = latency_of(latency);
  return row;
}

Trial flush_after_trial(const ScheduleRow& row, std::uint64_t flush_after_bytes) {
  Trial trial{{{"checkpoint_flush_after", show_memory(flush_after_bytes)}},
              row.commits,
              row.latency,
              row.p99_rounds_us};
  trial.fair = row.fair;
  for (const CheckpointFigures& figures : row.checkpoints) {
    trial.checkpoint_duration =
        trial.checkpoint_duration.value_or(0s) +
        (figures.write + figures.sync) / static_cast<double>(row.checkpoints.size());
  }
  return trial;
}

class ScheduleProbe {
 public:
  explicit ScheduleProbe(const Context& context)
      : context_(context),
        tallies_(schedule_candidates(context.settings().checkpoint_flush_after_bytes,
                                     writeback_hints_work(context))),
        rounds_(context.budget >= 80s ? 5 : 3),
        deadline_(std::min(to_nanos(0.85 * context.budget / (rounds_ * tallies_.size())),
                           to_nanos(context.settings().checkpoint_timeout))),
        scale_(context.settings().checkpoint_timeout / deadline_),
        parameters_(scaled_down(context.options().schedule, scale_)),
        database_(context, {.method = method_in_use(context),
                            .workload = busiest_workload(context.options()),
                            .relation_bytes = 2 * checkpoint_volume(deadline_),
                            .file_bytes = parameters_.file_bytes,
                            .filled_by = context.clock.now() + context.budget / 25}) {}

  CheckpointResult run() {
    const double rate = database_.measure_page_rate(checkpoint::todays_schedule(), deadline_ / 10);
    const std::uint32_t pages =
        database_.feasible_pages(rate * kCheckpointDuty * Seconds(deadline_).count());
    const auto rates = workload::interleave(
        context_.clock, {context_.deadline, context_.seed(), rounds_}, tallies_.size(),
        [&](std::size_t at, Nanos) { return take_turn(tallies_[at], pages); });
    CheckpointResult result{.method = method_in_use(context_),
                            .workload = busiest_workload(context_.options()),
                            .offered_per_second = context_.options().rate,
                            .deadline = deadline_,
                            .time_scale = scale_,
                            .parameters = parameters_};
    for (std::size_t at = 0; at < tallies_.size(); ++at)
      result.results.push_back(schedule_row(tallies_[at], rates[at]));
    advice::judge_fairness(result);
    split_off_sweep(result);
    result.read_back = database_.wal().read_back();
    return result;
  }

 private:
  double take_turn(ScheduleTally& tally, std::uint32_t pages) {
    database_.dirty(pages, context_.seed());
    checkpoint::Pacing pacing = database_.pacing(deadline_);
    pacing.completion_target = parameters_.completion_target;
    pacing.log_budget_bytes =
        static_cast<std::uint64_t>(static_cast<double>(pacing.log_budget_bytes) / scale_);
    pacing.flush_after_bytes = writeback_hints_work(context_) ? tally.flush_after_bytes : 0;
    pacing.parameters = parameters_;
    // Each round has its own arrivals and pages, the same for every schedule.
    const workload::FixedRate rate{context_.options().rate, context_.seed() + tally.runs.size()};
    const auto& commits =
        tally.runs
            .emplace_back(database_.checkpoint_under_load(*tally.schedule, pacing, deadline_, rate))
            .commits;
    return static_cast<double>(commits.completed) / Seconds(commits.elapsed).count();
  }

  // The rows after the schedules are today's schedule with other values of checkpoint_flush_after.
  void split_off_sweep(CheckpointResult& result) const {
    Sweep sweep{Aim::p99, result.method, result.workload};
    for (std::size_t at = 0; at < tallies_.size(); ++at) {
      if (tallies_[at].schedule != &checkpoint::todays_schedule()) continue;
      sweep.trials.push_back(flush_after_trial(result.results[at], tallies_[at].flush_after_bytes));
    }
    result.sweeps.push_back(std::move(sweep));
    result.results.resize(checkpoint::all_schedules().size());
  }

  const Context& context_;
  std::vector<ScheduleTally> tallies_;
  unsigned rounds_;
  Nanos deadline_;
  double scale_;
  ScheduleParameters parameters_;
  TestDatabase database_;
};

}  // namespace

CheckpointResult probe_checkpoint(const Context& context) {
  if (const auto refusal = settings_refusal(context)) return {skipped(*refusal)};
  return ScheduleProbe(context).run();
}

}  // namespace walprobe::probes
