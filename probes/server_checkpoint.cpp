#include "probes/server_checkpoint.hpp"

#include <fmt/core.h>

#include <cmath>

#include "os/clock.hpp"
#include "postgres/pgbench.hpp"
#include "postgres/statistics.hpp"
#include "postgres/turns.hpp"
#include "postgres/workloads.hpp"
#include "probes/load_row.hpp"

namespace walprobe::probes {
namespace {

using namespace postgres;

// The commits that fell due in a stretch of the run, and those that ended in it, in equal parts.
class Stretch {
 public:
  Stretch(Nanos start, Nanos end) : start_(start), length_(end - start) {}

  void add(const Transaction& transaction) {
    if (experiment::Samples* part = part_at(transaction.start())) {
      part->latency.record(transaction.latency);
      part->note_wait(transaction.end - transaction.service(), transaction.service());
    }
    if (experiment::Samples* part = part_at(transaction.end)) ++part->operations;
  }

  void hand_to(experiment::Tally& tally) {
    for (experiment::Samples& part : parts_) {
      part.measured = length_ / parts_.size();
      add_samples(part, tally);
    }
  }

 private:
  experiment::Samples* part_at(Nanos time) {
    if (time < start_ || time >= start_ + length_) return nullptr;
    return &parts_.at(static_cast<std::size_t>((time - start_) * std::ssize(parts_) / length_));
  }

  Nanos start_;
  Nanos length_;
  std::array<experiment::Samples, 10> parts_;
};

// CHECKPOINT writes flat out. The start of a base backup is the one way to ask for the paced kind,
// which the server's timer would start; the backup is abandoned when the session ends.
std::string checkpoint_statement(unsigned major, bool paced) {
  if (!paced) return "checkpoint";
  return major >= 15 ? "select pg_backup_start('walprobe', false)"
                     : "select pg_start_backup('walprobe', false, false)";
}

// The server paces writes over timeout times target, and takes no timeout below 30 s. This one is
// long enough for no timed checkpoint to cut in.
Configuration pacing_for(const CheckpointRunPlan& plan) {
  const double timeout = std::min(std::ceil(10 * (plan.idle + plan.spread).count()) + 300, 86400.0);
  return {{"wal_sync_method", name(plan.method)},
          {"checkpoint_timeout", fmt::format("{:.0f}", timeout)},
          {"checkpoint_completion_target",
           fmt::format("{:.6f}", std::min(plan.spread.count() / timeout, 1.0))}};
}

}  // namespace

ServerCheckpointRun run_through_checkpoint(const Context& context, Cluster& cluster,
                                           const CheckpointRunPlan& plan) {
  const ClusterPlan& server = cluster.plan();
  ServerCheckpointRun run{.paced = server.settings.wal_level != WalLevel::minimal};
  cluster.reconfigure({{"wal_sync_method", "fdatasync"}});
  dirty_table(cluster, plan.table_pages);
  cluster.reconfigure(pacing_for(plan));
  run.before = read_counters(cluster);

  const RunOptions& options = context.options();
  const Workload workload = busiest_workload(options);
  const Nanos paused_before = context.clock.paused();
  Pgbench pgbench(cluster, {update_script(plan.table_pages, workload.commit_bytes),
                            workload.clients, options.rate, context.seed()});
  pgbench.run_for(200ms);  // Each session plans its statement when it first runs it.
  const Nanos idle_start = os::wall_time();
  pgbench.run_for(to_nanos(plan.idle));
  const std::size_t log_before = cluster.log().size();
  const Nanos checkpoint_start = os::wall_time();
  cluster.finish(
      os::Process(cluster.session({checkpoint_statement(server.installation.major, run.paced)})),
      plan.spread + 30s);
  const Nanos checkpoint_end = os::wall_time();
  pgbench.run_for(300ms);  // For commits that the end of the checkpoint held up.

  Stretch idle(idle_start, checkpoint_start);
  Stretch busy(checkpoint_start, checkpoint_end);
  pgbench.finish([&](const Transaction& transaction) {
    idle.add(transaction);
    busy.add(transaction);
  });
  run.after = read_counters(cluster);
  // A server cannot be made to repeat this run, and its figures would hold the pause.
  if (context.clock.paused() != paused_before) return run;
  auto experiment = context.experiment(2, {});
  experiment.tally(1).beside_other_load = true;
  idle.hand_to(experiment.tally(0));
  busy.hand_to(experiment.tally(1));
  const auto results = experiment.finish();
  run.results = {load_row(Load::idle, plan.method, options, results[0]),
                 load_row(Load::checkpoint, plan.method, options, results[1])};
  run.results.back().checkpoint = parse_checkpoint(cluster.log().substr(log_before));
  if (!run.results.back().checkpoint) cluster.fail("the server did not log its checkpoint");
  return run;
}

}  // namespace walprobe::probes
