// The `postgres` probe: the questions of `methods` and `load`, put to a real server.
#include <algorithm>
#include <bit>
#include <cmath>

#include "os/processes/users.hpp"
#include "postgres/server_user.hpp"
#include "postgres/statistics.hpp"
#include "postgres/turns.hpp"
#include "postgres/workloads.hpp"
#include "probes/peers/server_checkpoint.hpp"
#include "probes/probe.hpp"

namespace walprobe::probes {
namespace {

constexpr std::uint64_t kEmptyClusterBytes = 32 * kMiB;
constexpr std::uint64_t kLeastServerSpaceBytes = 64 * kMiB;

// Shares of the probe's time. What is left after the checkpoint's goes to the methods.
constexpr double kSegmentWarmUpShare = 0.05;
constexpr double kTableFillShare = 0.04;
constexpr double kIdleShare = 0.05;
constexpr double kSpreadShare = 0.08;
constexpr double kCheckpointRunShare = 0.24;

// The cluster has to fit in the scratch space, and only we may start its checkpoints.
Settings settings_for_server(const Context& context, unsigned major) {
  const std::uint64_t space = context.workspace.space_bytes - kEmptyClusterBytes;
  Settings settings = context.settings();
  settings.server_major = major;
  settings.fsync = true;
  settings.checkpoint_timeout = 24h;
  settings.wal_buffers_bytes = ring_bytes(settings);
  settings.shared_buffers_bytes = std::min(settings.shared_buffers_bytes, 256 * kMiB);
  settings.wal_segment_bytes = std::min(settings.wal_segment_bytes, std::bit_floor(space / 16));
  // A soft limit: the log outgrows it while a checkpoint runs.
  const std::uint64_t wal_bytes =
      std::min({settings.max_wal_bytes, space / 3, context.write_limit_bytes / 10});
  settings.max_wal_bytes = std::max<std::uint64_t>(wal_bytes / settings.wal_segment_bytes, 4) *
                           settings.wal_segment_bytes;
  return settings;
}

postgres::ClusterPlan plan_cluster(const Context& context) {
  const RunOptions& options = context.options();
  postgres::ClusterPlan plan{.installation = postgres::find_installation(
                                 options.pg_bindir, context.settings().server_major),
                             .connections = busiest_workload(options).clients,
                             .patience = options.stall_timeout};
  plan.user = postgres::server_user(options.user, directories_of(options), plan.installation);
  plan.settings = settings_for_server(context, plan.installation.major);
  return plan;
}

// Each directory of the workspace lies in a private scratch directory.
void admit(const os::Identity& user, std::initializer_list<const os::PosixDirectory*> workspace) {
  for (const os::PosixDirectory* directory : workspace) {
    os::let_through(*directory, user);
    os::let_through(directory->open_directory(".."), user);
  }
}

struct Allowance {
  Nanos time{};
  std::uint64_t write_bytes = 0;
};

// How long a commit takes under fsync, usually the slowest method. That tells how long a turn must
// be to hold a few commits of each client, and how soon a fast disk would use up its allowance.
Seconds trial_cycle(postgres::Cluster& cluster, const postgres::Traffic& traffic, Nanos time) {
  cluster.reconfigure({{"wal_sync_method", name(SyncMethod::fsync)}});
  postgres::Pgbench pgbench(cluster, traffic);
  pgbench.run_for(time);
  stats::Histogram latency;
  pgbench.finish(
      [&](const postgres::Transaction& transaction) { latency.record(transaction.latency); });
  return latency.percentile(0.5).value_or(latency.max().value_or(time));
}

experiment::Rounds plan_turns(CommitPattern workload, Seconds cycle, Seconds available,
                              std::uint64_t write_limit_bytes) {
  constexpr double kRoundsWanted = 24;
  constexpr double kCyclesPerTurn = 6;
  constexpr Seconds kShortestTurn = 30ms;
  constexpr auto kMethods = static_cast<double>(all_values<SyncMethod>().size());
  // Other methods may be twice as quick. Each write of a group of commits repeats a page.
  const auto bytes_per_cycle =
      static_cast<double>(2 * (workload.clients * workload.commit_bytes + 2 * kPageBytes));
  const Seconds time =
      std::min(available, cycle * static_cast<double>(write_limit_bytes) / bytes_per_cycle);
  const double rounds = time / (kMethods * std::max(kCyclesPerTurn * cycle, kShortestTurn));
  const double whole_rounds = std::clamp(std::floor(rounds), 1.0, kRoundsWanted);
  return {.time = to_nanos(available * 1.1),
          .rounds = static_cast<unsigned>(whole_rounds),
          .least_rounds = 1,
          .turn_time = to_nanos(
              std::max({time / (kMethods * whole_rounds), kCyclesPerTurn * cycle, kShortestTurn}))};
}

void compare_methods(const Context& context, postgres::Cluster& cluster, CommitPattern workload,
                     Allowance allowance, PostgresResult& result) {
  const postgres::Traffic traffic{.script = postgres::commit_script(workload.commit_bytes),
                                  .clients = workload.clients,
                                  .seed = context.seed() + result.results.size()};
  const Nanos deadline = context.clock.running() + allowance.time;
  const Seconds cycle =
      trial_cycle(cluster, traffic, std::clamp<Nanos>(allowance.time / 40, 100ms, 1s));

  constexpr auto kMethods = all_values<SyncMethod>();
  auto experiment = context.experiment(
      kMethods.size(),
      plan_turns(workload, cycle, deadline - context.clock.running(), allowance.write_bytes));
  std::array<postgres::Configuration, kMethods.size()> candidates;
  std::ranges::transform(kMethods, candidates.begin(), [](SyncMethod method) {
    return postgres::Configuration{{"wal_sync_method", name(method)}};
  });
  const std::uint64_t position = postgres::wal_position(cluster);
  const std::uint64_t commits = postgres::take_turns(cluster, traffic, candidates, experiment);
  const std::vector<experiment::Result> results = experiment.finish();
  const std::uint64_t logged = postgres::wal_position(cluster) - position;
  result.logged.push_back({workload, static_cast<double>(logged) /
                                         static_cast<double>(std::max<std::uint64_t>(commits, 1))});
  for (std::size_t at = 0; at < kMethods.size(); ++at) {
    MethodRow row{kMethods[at], opens_direct(cluster.plan().settings, kMethods[at]), workload};
    if (results[at].histogram.count() == 0) {
      row.outcome = skipped("no commit finished within one measuring round; raise --time");
    } else {
      row.commits = results[at].rate;
      row.latency = results[at].latency;
    }
    result.results.push_back(std::move(row));
  }
}

SyncMethod method_advised_by(const Context& context, const PostgresResult& result) {
  Probes results = context.so_far.probes;
  results.postgres = result;
  return context.method_for(results).value_or(SyncMethod::fdatasync);
}

ServerCheckpointRun checkpoint_at_fixed_rate(const Context& context, postgres::Cluster& cluster,
                                             SyncMethod method) {
  // Half of the table is dirtied: a page for each commit, as the offered rate itself would. A fixed
  // size would ask more of a capped disk in these few seconds than a server would.
  const auto dirtied_bytes = static_cast<std::uint64_t>(
      2 * kPageBytes * context.options().rate * Seconds(context.share(kSpreadShare)).count());
  const std::uint64_t table_bytes =
      std::min({cluster.plan().settings.shared_buffers_bytes * 3 / 4,
                context.workspace.space_bytes / 8, context.write_limit_bytes / 20, dirtied_bytes});
  const Seconds budget = context.budget;
  return run_through_checkpoint(context, cluster,
                                {.method = method,
                                 .table_pages = postgres::fill_table(
                                     cluster, table_bytes / kPageBytes, budget * kTableFillShare),
                                 .idle = budget * kIdleShare,
                                 .spread = budget * kSpreadShare});
}

// The server counts its writes of WAL but not their sizes. Each repeats about one page.
void count_server_writes(const ServerCounters& totals) {
  os::count_bytes_written(kEmptyClusterBytes + totals.wal_bytes +
                          (totals.wal_writes + totals.checkpoint_pages) * kPageBytes);
}

}  // namespace

std::optional<std::string> missing_for(const RunOptions& options, Ask<PostgresResult>) {
  if (options.max_size_bytes < kLeastServerSpaceBytes &&
      std::ranges::count(options.named_probes, "postgres") > 0) {
    throw UsageError(
        "the postgres probe needs " + format_size(kLeastServerSpaceBytes) + " of scratch space",
        "raise --max-size");
  }
  try {
    postgres::server_user(options.user, directories_of(options),
                          postgres::find_installation(options.pg_bindir));
    return std::nullopt;
  } catch (const MeasureError& error) {
    return error.what();
  } catch (const UsageError& error) {
    if (options.user || std::ranges::count(options.named_probes, "postgres") > 0) throw;
    return error.what();
  }
}

PostgresResult measure(const Context& context, Ask<PostgresResult>) {
  if (context.workspace.space_bytes < kLeastServerSpaceBytes) {
    return {failed("a cluster needs " + format_size(kLeastServerSpaceBytes) +
                   " of scratch space; raise --max-size, or free some")};
  }
  const postgres::ClusterPlan plan = plan_cluster(context);
  const auto& wal = dynamic_cast<os::PosixDirectory&>(context.workspace.wal);
  const auto& data = dynamic_cast<os::PosixDirectory&>(context.workspace.data);
  if (plan.user) admit(*plan.user, {&wal, &data});
  postgres::Cluster cluster(plan, wal, data);
  PostgresResult result{.server_version = plan.installation.version,
                        .bindir = plan.installation.bindir,
                        .settings = plan.settings};
  postgres::define_functions(cluster);
  postgres::warm_up_segments(cluster, context.budget * kSegmentWarmUpShare);

  const std::vector<CommitPattern> workloads = workloads_of(context.options());

  auto left = static_cast<Nanos::rep>(workloads.size());
  for (const CommitPattern workload : workloads) {
    const Allowance allowance{(context.left() - context.share(kCheckpointRunShare)) / left--,
                              context.write_limit_bytes * 3 / 5 / workloads.size()};
    compare_methods(context, cluster, workload, allowance, result);
    cluster.query({"checkpoint"});  // Recycles the segments for what comes next.
  }
  result.checkpoint_run =
      checkpoint_at_fixed_rate(context, cluster, method_advised_by(context, result));
  count_server_writes(result.checkpoint_run->after);
  return result;
}

}  // namespace walprobe::probes
