// Compares the checkpoint schedules, each with the same pages, commits and deadline.
#include <fmt/core.h>

#include <algorithm>

#include "probes/designs/pooled_database.hpp"
#include "probes/sweeps.hpp"

namespace walprobe::probes {
namespace {

// Checkpoints are sized to take this share of their deadline at full speed. That leaves time for
// `classic`, which does all its disk I/O after the write phase.
constexpr double kCheckpointDuty = 0.18;

struct ScheduleTally {
  const checkpoint::Schedule* schedule;
  std::uint64_t flush_after_bytes;
  std::vector<CheckpointFigures> checkpoints;
  std::vector<std::uint64_t> images = std::vector<std::uint64_t>(kImageParts);
};

std::vector<ScheduleTally> schedule_candidates(const Context& context) {
  const std::vector<std::uint64_t> values = flush_after_values(context);
  std::vector<ScheduleTally> tallies;
  for (const auto& schedule : checkpoint::all_schedules())
    tallies.push_back({&schedule, values.front()});
  for (const std::uint64_t bytes : std::span(values).subspan(1))
    tallies.push_back({&checkpoint::todays_schedule(), bytes});
  return tallies;
}

ScheduleRow schedule_row(const ScheduleTally& tally, const experiment::Result& result) {
  return {.schedule = std::string(tally.schedule->name),
          .origin = std::string(tally.schedule->origin),
          .commits = result.rate,
          .latency = result.latency,
          .p99_rounds_us = result.p99_rounds_us,
          .checkpoints = tally.checkpoints,
          .full_page_images = tally.images};
}

Trial trial_of(const ScheduleTally& tally, const experiment::Result& result) {
  Trial trial = flush_after_trial(tally.flush_after_bytes, result);
  trial.checkpoints = tally.checkpoints;
  for (const CheckpointFigures& figures : tally.checkpoints) {
    trial.checkpoint_duration =
        trial.checkpoint_duration.value_or(0s) +
        (figures.write + figures.sync) / static_cast<double>(tally.checkpoints.size());
  }
  return trial;
}

class ScheduleProbe {
 public:
  explicit ScheduleProbe(const Context& context)
      : context_(context),
        tallies_(schedule_candidates(context)),
        rounds_(context.budget >= 80s ? 5 : 3),
        deadline_(std::min(to_nanos(0.85 * context.budget / (rounds_ * tallies_.size())),
                           to_nanos(context.settings().checkpoint_timeout))),
        scale_(context.settings().checkpoint_timeout / deadline_),
        parameters_(scaled_down(context.options().schedule, scale_)),
        database_(context, {.method = method_in_use(context),
                            .workload = busiest_workload(context.options()),
                            .table_bytes = 2 * checkpoint_volume(deadline_),
                            .file_bytes = parameters_.file_bytes,
                            .fill_time = context.share(0.04)}) {}

  CheckpointResult run() {
    const double rate =
        measure_page_rate(context_, database_.shape().pages, deadline_ / 10,
                          [&](std::uint32_t pages) { return database_.time_checkpoint(pages); });
    const std::uint32_t pages = feasible_pages(context_, database_.shape(),
                                               rate * kCheckpointDuty * Seconds(deadline_).count(),
                                               rounds_ * tallies_.size());
    auto experiment =
        context_.experiment(tallies_.size(), {.time = context_.left(),
                                              .write_bytes = context_.write_limit_bytes / 4 * 3,
                                              .rounds = rounds_,
                                              .turn_time = deadline_});
    for (std::size_t at = 0; at < tallies_.size(); ++at) {
      experiment.tally(at).beside_other_load = true;
      experiment.tally(at).stalls_are_its_own = at + 1 != checkpoint::all_schedules().size();
    }
    const auto results = experiment.run([&](experiment::Turn& turn) { take_turn(turn, pages); });
    CheckpointResult result{.method = method_in_use(context_),
                            .workload = busiest_workload(context_.options()),
                            .offered_per_second = context_.options().rate,
                            .deadline = deadline_,
                            .time_scale = scale_,
                            .parameters = parameters_};
    for (std::size_t at = 0; at < checkpoint::all_schedules().size(); ++at)
      result.results.push_back(schedule_row(tallies_[at], results[at]));
    result.sweeps.push_back(sweep_of(result, results));
    result.read_back = database_.wal().read_back();
    return result;
  }

 private:
  void take_turn(experiment::Turn& turn, std::uint32_t pages) {
    ScheduleTally& tally = tallies_[turn.candidate];
    database_.dirty(pages);
    checkpoint::Pacing pacing = database_.pacing(deadline_);
    pacing.completion_target = parameters_.completion_target;
    pacing.log_budget_bytes =
        static_cast<std::uint64_t>(static_cast<double>(pacing.log_budget_bytes) / scale_);
    pacing.flush_after_bytes = writeback_hints_work(context_) ? tally.flush_after_bytes : 0;
    pacing.parameters = parameters_;
    const CheckpointUnderLoad run = database_.checkpoint_under_load(turn, *tally.schedule, pacing);
    if (!turn.counts()) return;
    tally.checkpoints.push_back(run.figures);
    std::ranges::transform(tally.images, run.images, tally.images.begin(), std::plus{});
  }

  // Today's schedule ran under each value of checkpoint_flush_after.
  Sweep sweep_of(const CheckpointResult& result,
                 const std::vector<experiment::Result>& results) const {
    Sweep sweep{Aim::p99, result.method, result.workload};
    for (std::size_t at = 0; at < tallies_.size(); ++at) {
      if (tallies_[at].schedule == &checkpoint::todays_schedule())
        sweep.trials.push_back(trial_of(tallies_[at], results[at]));
    }
    return sweep;
  }

  const Context& context_;
  std::vector<ScheduleTally> tallies_;
  unsigned rounds_;
  Nanos deadline_;
  double scale_;
  ScheduleParameters parameters_;
  PooledDatabase database_;
};

}  // namespace

CheckpointResult measure(const Context& context, Ask<CheckpointResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  return ScheduleProbe(context).run();
}

}  // namespace walprobe::probes
