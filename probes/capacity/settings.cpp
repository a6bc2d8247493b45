#include "probes/capacity/settings.hpp"

#include "database/dry_run.hpp"
#include "probes/sweeps.hpp"

namespace walprobe::probes {
namespace {

CommitPattern commits_of(const DatabaseModel& model) {
  return {model.clients, static_cast<std::uint64_t>(std::min<double>(
                             model.wal_bytes_per_second / *model.commits_per_second, kMiB))};
}

}  // namespace

bool delay_could_matter(const Context& context, const CapacityResult& result) {
  return result.workload.clients > context.settings().commit_siblings && *result.sync_time >= 500us;
}

bool flush_after_could_matter(const Context& context, const CapacityResult& result) {
  constexpr double kSmallestBatchPages = 8;
  return !result.data_ceiling && writeback_hints_work(context) &&
         result.workload.page_writes_per_second * Seconds(database::kCheckpointerNap).count() >=
             kSmallestBatchPages;
}

std::optional<Sweep> sweep_flush_after(const Context& context, const CapacityResult& result,
                                       Stage& stage, Nanos time) {
  constexpr Seconds kTimed = 1.2s;
  const double capacity = result.commits_per_second.value_or(0);
  const double rate = std::max(std::min(*result.workload.commits_per_second, 0.9 * capacity),
                               kFewestStepCommits / kTimed.count());
  if (rate > capacity) return std::nullopt;
  const std::vector<std::uint64_t> values = flush_after_values(context, 3);
  database::Cycle cycle = database::dry_run(result.workload, context.settings(), rate).cycle;
  std::vector<bool> in_time(values.size(), true);
  auto experiment = context.experiment(
      values.size(),
      {.time = time, .write_bytes = context.write_limit_bytes / 8, .least_rounds = 1});
  // Each step has reported its own.
  for (std::size_t at = 0; at < values.size(); ++at) experiment.tally(at).stalls_are_its_own = true;
  const auto results = experiment.run([&](experiment::Turn& turn) {
    cycle.flush_after_bytes = values[turn.candidate];
    const CapacityStep step = stage.play(rate, database::short_stretch(cycle, kTimed));
    if (!step.checkpoint_in_time && turn.counts()) in_time[turn.candidate] = false;
    turn.record({static_cast<std::uint64_t>(step.achieved_per_second * kTimed.count()), kTimed,
                 *stats::Histogram::decode(*step.latency.histogram)});
  });
  Sweep sweep{Aim::p99, result.method, commits_of(result.workload)};
  for (std::size_t at = 0; at < values.size(); ++at)
    sweep.trials.emplace_back(flush_after_trial(values[at], results[at])).fair = in_time[at];
  return sweep;
}

Sweep sweep_commit_delay(const Context& context, const CapacityResult& result) {
  for (os::Directory* directory : {&context.workspace.wal, &context.workspace.data}) {
    for (const std::string& name : directory->list()) directory->remove(name);
  }
  return sweep_delay(context, commits_of(result.workload));
}

}  // namespace walprobe::probes
