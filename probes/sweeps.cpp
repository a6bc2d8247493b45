#include "probes/sweeps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "probes/scratch_database.hpp"
#include "probes/scratch_log.hpp"
#include "wal/setting_table.hpp"
#include "wal/setting_values.hpp"

namespace walprobe::probes {
namespace {

constexpr unsigned kSweepRounds = 20;

using Choice = std::vector<SettingValue>;

struct SweepPlan {
  CommitPattern workload;
  std::vector<Choice> choices;
  Nanos time{};
  // If set, each turn fills one segment of this size, making it first if the settings call for
  // that.
  std::optional<std::uint64_t> made_segment_bytes;
};

// One choice of settings, with a log of its own.
class Contender {
 public:
  Contender(const Context& context, const SweepPlan& plan, const Choice& choice,
            const std::string& name)
      : plan_(plan), directory_(context.workspace.wal.make_subdirectory(name)), trial_{choice} {
    Settings settings = context.settings();
    for (const SettingValue& setting : choice) apply_setting(settings, setting.name, setting.value);
    const std::uint64_t share = context.workspace.space_bytes / plan.choices.size();
    const std::uint64_t space =
        plan.made_segment_bytes ? 3 * *plan.made_segment_bytes : std::min(share, 24 * kMiB);
    wal::SegmentOptions segments = wal::segment_options(settings, method_in_use(context), space);
    segments.when_full = wal::WhenFull::reuse_oldest;
    wal::LogOptions options = wal::log_options(settings, scratch_log_options(context).ring.log_id);
    options.ring.alignment = scratch_log_options(context).ring.alignment;
    log_.emplace(context, *directory_, segments, options, plan.workload.clients);
    log_->prepare(log_->segment_bytes() / 2);
    // Recycling pays off only once there is an old segment to reuse.
    if (plan.made_segment_bytes) fill_first_segment();
  }

  void take_turn(experiment::Turn& turn) {
    const wal::LogCounters counters = plan_.made_segment_bytes
                                          ? fill_segment(turn)
                                          : log_->commit_flat_out(turn, plan_.workload).counters;
    trial_.ring_full_writes = trial_.ring_full_writes.value_or(0) + counters.ring_full_writes;
  }

  Trial finish(const experiment::Result& result) {
    log_->read_back();
    trial_.commits = result.rate;
    trial_.latency = result.latency;
    return trial_;
  }

 private:
  void fill_first_segment() {
    log_->session(0).commit({log_->segment_bytes()});
    log_->log().take_counters();
  }

  wal::LogCounters fill_segment(experiment::Turn& turn) {
    log_->release_all();  // The checkpointer's work, which commits do not wait for.
    const CommitPattern workload = plan_.workload;
    log_->require_time_for(turn, workload);
    turn.flat_out(
        {.clients = workload.clients,
         .most_operations = log_->segment_bytes() / workload.commit_bytes + workload.clients,
         .pause = checkpoint::kClientPause,
         .warm_up = false},
        [&](unsigned client) { log_->session(client).commit({workload.commit_bytes}); });
    wal::LogCounters counters = log_->log().take_counters();
    turn.add_syncs(counters.flushes);
    return counters;
  }

  const SweepPlan& plan_;
  std::unique_ptr<os::Directory> directory_;
  std::optional<ScratchLog> log_;
  Trial trial_;
};

struct SweepOutcome {
  Sweep sweep;
  Micros usual_sync{};  // Under the first choice.
};

SweepOutcome run_sweep(const Context& context, const SweepPlan& plan,
                       unsigned rounds = kSweepRounds) {
  SweepOutcome outcome{{Aim::commit_rate, method_in_use(context), plan.workload}};
  {
    const Nanos began = context.clock.running();
    std::deque<Contender> contenders;
    for (const Choice& choice : plan.choices) {
      contenders.emplace_back(context, plan, choice, std::to_string(contenders.size()));
    }
    auto experiment = context.experiment(
        contenders.size(),
        {.time = plan.time - (context.clock.running() - began),
         .write_bytes = context.write_limit_bytes / 8,
         .rounds = rounds,
         .turn_time = plan.made_segment_bytes ? std::optional(plan.time / 5) : std::nullopt});
    experiment.take_turns(
        [&](experiment::Turn& turn) { contenders[turn.candidate].take_turn(turn); });
    const std::vector<experiment::Result> results = experiment.finish();
    for (std::size_t at = 0; at < contenders.size(); ++at)
      outcome.sweep.trials.push_back(contenders[at].finish(results[at]));
    outcome.usual_sync =
        results.front().sync_latency.p50.value_or(results.front().sync_latency.mean.value_or(0us));
  }
  for (std::size_t at = 0; at < plan.choices.size(); ++at)
    context.workspace.wal.remove_tree(std::to_string(at));
  context.workspace.wal.sync_if_supported();
  return outcome;
}

Nanos share_of_rest(const Context& context, double share) {
  return to_nanos(share * context.left());
}

Choice own_value(const Context& context, const std::string& setting) {
  return {{setting, show_setting(context.settings(), setting)}};
}

// A larger wal_buffers can help only if the current size fills up.
Sweep sweep_ring(const Context& context, CommitPattern workload) {
  SweepPlan plan{workload, {own_value(context, "wal_buffers")}, share_of_rest(context, 0.05)};
  Sweep sweep = run_sweep(context, plan, 5).sweep;
  const std::uint64_t ring = ring_bytes(context.settings());
  const std::uint64_t larger = std::clamp(4 * ring, 16 * kMiB, 64 * kMiB) / kMiB * kMiB;
  if (sweep.trials.front().ring_full_writes.value_or(0) == 0 || larger <= ring) return sweep;
  plan.choices.push_back({{"wal_buffers", fmt::format("{}MB", larger / kMiB)}});
  plan.time = share_of_rest(context, 0.25);
  return run_sweep(context, plan).sweep;
}

Choice segment_choice(bool init_zero, bool recycle) {
  return {{"wal_init_zero", init_zero ? "on" : "off"}, {"wal_recycle", recycle ? "on" : "off"}};
}

// The run's own choice, and then those of `others` that differ from it.
SweepPlan segment_plan(const Context& context, std::uint64_t segment_bytes,
                       std::initializer_list<std::pair<bool, bool>> others) {
  const std::pair own(context.settings().wal_init_zero, context.settings().wal_recycle);
  SweepPlan plan{workloads_of(context.options()).back(),
                 {segment_choice(own.first, own.second)},
                 context.left(),
                 segment_bytes};
  for (const auto& other : others) {
    if (other != own) plan.choices.push_back(segment_choice(other.first, other.second));
  }
  return plan;
}

// With recycling, how a segment was first filled soon stops mattering.
Sweep sweep_small_segments(const Context& context) {
  return run_sweep(context,
                   segment_plan(context, kMiB, {{true, true}, {true, false}, {false, false}}))
      .sweep;
}

Sweep sweep_delay(const Context& context, CommitPattern workload) {
  const Micros sync =
      run_sweep(context, {workload, {Choice{{"commit_delay", "0"}}}, share_of_rest(context, 0.03)},
                3)
          .usual_sync;
  SweepPlan plan{workload, {own_value(context, "commit_delay")}, share_of_rest(context, 0.55)};
  for (const double share : {0.0, 0.125, 0.25, 0.5, 0.75}) {
    const double delay = std::min(std::round(share * sync.count() / 10) * 10, 100'000.0);
    const std::string value = fmt::format("{:.0f}", delay);
    if (std::ranges::none_of(plan.choices,
                             [&](const Choice& choice) { return choice.front().value == value; })) {
      plan.choices.push_back({{"commit_delay", value}});
    }
  }
  return run_sweep(context, plan).sweep;
}

}  // namespace

std::vector<Sweep> sweep_wal_settings(const Context& context) {
  const CommitPattern after_checkpoint = workloads_of(context.options()).back();
  std::vector<Sweep> sweeps;
  sweeps.push_back(sweep_ring(context, after_checkpoint));
  if (context.left() > 0ns)
    sweeps.push_back(sweep_delay(context, busiest_workload(context.options())));
  if (context.left() > 0ns) sweeps.push_back(sweep_small_segments(context));
  return sweeps;
}

SegmentsResult measure(const Context& context, Ask<SegmentsResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  const std::uint64_t bytes = context.settings().wal_segment_bytes;
  const SweepPlan plan = segment_plan(context, bytes, {{true, true}, {false, false}});
  // Each choice has three segments, and a file system that copies on write needs as much again.
  if (const std::uint64_t needed = 6 * bytes * plan.choices.size();
      needed > context.workspace.space_bytes)
    return {skipped("whole segments need " + format_size(needed) + " of space; raise --max-size")};
  return {.sweeps = {run_sweep(context, plan).sweep}};
}

std::vector<std::uint64_t> flush_after_values(const Context& context) {
  std::vector values{context.settings().checkpoint_flush_after_bytes};
  for (const std::uint64_t bytes : {64 * kKiB, 256 * kKiB, 2 * kMiB, std::uint64_t{0}}) {
    if (writeback_hints_work(context) && bytes != values.front()) values.push_back(bytes);
  }
  return values;
}

Trial flush_after_trial(std::uint64_t bytes, const experiment::Result& result) {
  return {{{"checkpoint_flush_after", show_memory(bytes)}},
          result.rate,
          result.latency,
          result.p99_rounds_us};
}

}  // namespace walprobe::probes
