// Finds the highest rate of a workload at which the p99 meets its target and the checkpoint
// finishes on time. docs/capacity.md explains the steps.
#include "database/tuning.hpp"
#include "probes/capacity/search.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::probes {
namespace {

// Too little space or write allowance fails the probe only if the user named it. A default run
// skips it, so that small limits that suit the other probes still work.
Outcome too_small(const Context& context, const std::string& what, const std::string& flag) {
  const std::string reason =
      "there is not enough " + what + " for the smallest test; raise " + flag;
  return std::ranges::count(context.options().named_probes, "capacity") > 0 ? failed(reason)
                                                                            : skipped(reason);
}

// The longest time for which this kernel keeps a page dirty.
std::optional<Seconds> writeback_delay(const device::System& system) {
  const auto expiry = system.number("/proc/sys/vm/dirty_expire_centisecs");
  const auto period = system.number("/proc/sys/vm/dirty_writeback_centisecs");
  if (!expiry || !period) return std::nullopt;
  return *period == 0 ? 24h : Seconds(static_cast<double>(*expiry + *period) / 100);
}

// The setting changes to test with. They are chosen as in `size`, except that a change with a
// drawback is made only if this disk would be too slow without it.
std::vector<SettingValue> changes_for(const Context& context, const CapacityResult& result) {
  const RunOptions& options = context.options();
  const double required = options.min_headroom.value_or(1);
  const VolumeGoal goal{std::max(required, VolumeGoal{}.headroom), result.target_p99,
                        *result.sync_time, result.writeback.value_or(0s)};
  database::TuningLimits limits{result.data_ceiling.value_or(result.wal_ceiling),
                                options.fixed_settings};
  for (std::optional<double>* cap :
       {&limits.available_caps.operations, &limits.available_caps.bytes}) {
    if (*cap) **cap *= goal.headroom / required;
  }
  // With --max-recovery, the recovery probe's advice decides the checkpoint settings.
  if (options.max_recovery)
    limits.fixed.insert(limits.fixed.end(), {"checkpoint_timeout", "max_wal_size"});
  limits.least_max_wal_bytes = context.so_far.run->workload->advised_max_wal_bytes();
  return database::tune(result.workload, context.settings(), goal, limits).changes;
}

// A function of its own, so that the StepRunner's files are closed when the search ends.
Outcome search_on_disk(const Context& context, CapacityResult& result) {
  const bool is_user_workload = !result.workload.is_built_in();
  StepRunner runner(context, result.workload,
                    std::min<Nanos>(context.share(0.17), is_user_workload ? 6s : 1h),
                    std::min<Nanos>(context.share(0.1), is_user_workload ? 8s : 1h));
  result.sync_time = runner.storage().latency;
  result.wal_ceiling = runner.storage().wal.caps;
  if (runner.storage().data) result.data_ceiling = runner.storage().data->caps;
  if (is_user_workload) {
    result.changes = changes_for(context, result);
    result.workload = adapted_to(result.workload, context.settings(),
                                 with_changes(context.settings(), result.changes));
  }
  if (!CapacitySearch(context, runner, result).run())
    return too_small(context, "space", "--max-size");
  if (result.steps.empty()) return too_small(context, "write allowance", "--max-write");
  runner.read_back();
  return {};
}

}  // namespace

CapacityResult measure(const Context& context, Ask<CapacityResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  const auto& captured = context.so_far.run->workload;
  CapacityResult result{
      .workload = captured ? workload::fit(*captured, context.settings()) : built_in_model(),
      .method = method_in_use(context),
      .target_p99 = context.options().target_p99,
      .writeback = writeback_delay(context.system)};
  if (const Outcome outcome = search_on_disk(context, result); !outcome.ok()) return {outcome};
  return result;
}

}  // namespace walprobe::probes
