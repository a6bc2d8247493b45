#include "postgres/checkpoint_run.hpp"

#include <fmt/core.h>

#include <cmath>

#include "os/clock.hpp"
#include "postgres/pgbench.hpp"
#include "postgres/statistics.hpp"
#include "postgres/workloads.hpp"

namespace walprobe::postgres {
namespace {

// The commits that fell due in a stretch of the run, and those that ended in it.
class Stretch {
 public:
  Stretch(Nanos start, Nanos end) : start_(start), length_(end - start) {}

  void add(const Transaction& transaction) {
    if (holds(transaction.start())) latency_.record(transaction.latency);
    if (!holds(transaction.end)) return;
    const auto part = static_cast<std::size_t>((transaction.end - start_) * kParts / length_);
    rates_.at(part) += kParts / Seconds(length_).count();
  }

  LoadRow row(Load load, const CheckpointRunPlan& plan) const {
    return {.load = load,
            .method = plan.method,
            .workload = plan.workload,
            .offered_per_second = plan.rate,
            .achieved = rate_of(rates_),
            .latency = latency_of(latency_),
            .duration = length_};
  }

 private:
  static constexpr int kParts = 10;

  bool holds(Nanos time) const { return time >= start_ && time < start_ + length_; }

  Nanos start_;
  Nanos length_;
  stats::Histogram latency_;
  std::vector<double> rates_ = std::vector<double>(kParts);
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

ServerCheckpointRun run_through_checkpoint(Cluster& cluster, const CheckpointRunPlan& plan) {
  const ClusterPlan& server = cluster.plan();
  ServerCheckpointRun run{.paced = server.settings.wal_level != WalLevel::minimal};
  cluster.reconfigure({{"wal_sync_method", "fdatasync"}});
  dirty_table(cluster, plan.table_pages);
  cluster.reconfigure(pacing_for(plan));
  run.before = read_counters(cluster);

  Pgbench pgbench(cluster, {update_script(plan.table_pages, plan.workload.commit_bytes),
                            plan.workload.clients, plan.rate, plan.seed});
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
  run.results = {idle.row(Load::idle, plan), busy.row(Load::checkpoint, plan)};
  run.results.back().checkpoint = parse_checkpoint(cluster.log().substr(log_before));
  if (!run.results.back().checkpoint) cluster.fail("the server did not log its checkpoint");
  return run;
}

}  // namespace walprobe::postgres
