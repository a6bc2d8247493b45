#include "tests/bench/bench_server.hpp"

#include <fmt/format.h>

#include <thread>

#include "os/clock.hpp"
#include "postgres/workloads.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

constexpr auto kInterval = 30s;
constexpr auto kTarget = 20ms;

postgres::ClusterPlan bench_plan(const Path& directory) {
  postgres::ClusterPlan plan = test_cluster_plan(directory);
  plan.connections = built_in_workload().clients;
  plan.settings.shared_buffers_bytes = 4 * kGiB;
  plan.settings.max_wal_bytes = 3 * kGiB;
  plan.settings.checkpoint_timeout = 24h;
  plan.patience = 300s;
  return plan;
}

}  // namespace

BenchServer::BenchServer() : cluster_(bench_plan(disk_.path()), directory_, directory_) {
  disk_.make_resident();
  postgres::define_functions(cluster_);
  cluster_.finish(
      os::Process(cluster_.client("pgbench", {"-i", "-q", "-I", "dtGvp", "-s", "200", "-F", "90"})),
      600s);
  cluster_.query(
      {"create extension pg_prewarm",
       "select pg_prewarm('pgbench_accounts'), pg_prewarm('pgbench_accounts_pkey')",
       "create table wide (body text)", "alter table wide alter body set storage plain",
       "create table hot (id int primary key, n int, filler char(100)) with (fillfactor = 70)",
       "insert into hot select id, 0, '' from generate_series(1, 50000) id"});
  postgres::warm_up_segments(cluster_, 120s);
  cluster_.reconfigure(
      {{"checkpoint_timeout", "30s"}, {"track_io_timing", "on"}, {"log_line_prefix", "%m [%p] "}});
}

BenchServer& BenchServer::shared() {
  static BenchServer server;
  return server;
}

std::array<ServerLoad, 3> BenchServer::loads() const {
  const std::string simple_update = run_program({cluster_.plan().installation.program("pgbench"),
                                                 "--show-script", "simple-update"})
                                        .err;
  return {{{"`pgbench -N`", "\\set scale 200\n" + simple_update,
            "update pgbench_accounts set abalance = abalance + 1 where aid = any(array(select 1 + "
            "floor(random() * 2e7)::int from generate_series(1, {})))"},
           {"Inserts of 6 kB", "insert into wide values (repeat('x', 6000));",
            "insert into wide select repeat('x', 6000) from generate_series(1, {})"},
           {"Updates of 50,000 rows",
            "\\set id random(1, 50000)\nupdate hot set n = n + 1 where id = :id;",
            "update hot set n = n + 1 where id = any(array(select 1 + floor(random() * 5e4)::int "
            "from generate_series(1, {})))"}}};
}

void BenchServer::come_to_rest() {
  disk_.set_model(lab::preset("instant"));
  cluster_.query({"truncate wide", "checkpoint"});
}

BenchServer::Cycle BenchServer::steady_cycle(const ServerLoad& load, double rate,
                                             const std::function<void()>& meanwhile) {
  come_to_rest();
  const std::size_t log_start = cluster_.log().size();
  cluster_.query({"checkpoint"});  // With nothing to write, this only restarts the timer.
  const Nanos from = os::wall_time() + kInterval - 1s;
  postgres::Pgbench pgbench(cluster_, {load.script, load.clients, rate, ++seed_});
  pgbench.run_for(from - os::wall_time());
  const ServerCounters before = postgres::read_counters(cluster_);
  const std::uint64_t position = postgres::wal_position(cluster_);
  meanwhile();
  pgbench.run_for(std::max<Nanos>(from + kInterval - os::wall_time(), 1ms));
  const ServerCounters after = postgres::read_counters(cluster_);
  Cycle cycle{.wal_bytes = static_cast<double>(postgres::wal_position(cluster_) - position),
              .images = static_cast<double>(after.full_page_images - before.full_page_images),
              .pages = static_cast<double>(after.checkpoint_pages - before.checkpoint_pages),
              .log = cluster_.log().substr(log_start)};
  pgbench.finish([&](const postgres::Transaction& done) {
    if (done.end >= from && done.end < from + kInterval) cycle.latency.record(done.latency);
  });
  return cycle;
}

// A base backup's checkpoint is paced as a timed one is, and starts when it is asked for.
stats::Histogram BenchServer::through_checkpoint(const ServerLoad& load, const lab::Model& model,
                                                 double rate, Seconds time) {
  cluster_.query({fmt::format(fmt::runtime(load.in_bulk), std::llround(rate * kInterval.count()))});
  disk_.settle();
  const std::size_t log_start = cluster_.log().size();
  const os::Process backup(cluster_.session({"select pg_backup_start('bench', false)"}));
  while (!backup.status() && !contains(cluster_.log().substr(log_start), "checkpoint starting"))
    std::this_thread::sleep_for(5ms);
  disk_.set_model(model);
  postgres::Pgbench pgbench(cluster_, {load.script, load.clients, rate, ++seed_});
  pgbench.run_for(to_nanos(time));
  stats::Histogram latency;
  pgbench.finish([&](const postgres::Transaction& done) { latency.record(done.latency); });
  come_to_rest();
  return latency;
}

void BenchServer::try_capacity(const ServerLoad& load, const std::string& disk_name,
                               const lab::Model& model, Arguments arguments) {
  come_to_rest();
  disk_.set_model(model);
  arguments.insert(arguments.end(), {"--probe", "capacity", "--allow-live"});
  const CapacityResult result = report_of(run_on(disk_.path(), arguments)).probes.capacity.value();
  const std::string measure =
      fmt::format("{}, simulated {}; capacity {}", load.name, disk_name, describe_capacity(result));
  if (!result.commits_per_second) return print_result(measure, "not tried", "a capacity", false);
  come_to_rest();
  const double capacity = *result.commits_per_second;
  const Micros below =
      through_checkpoint(load, model, 0.8 * capacity, kInterval - 1s).percentile(0.99).value();
  // If 5% are late in the first third of the interval, then over 1% of the whole are.
  stats::Histogram over = through_checkpoint(load, model, 1.25 * capacity, kInterval / 3);
  if (over.percentile(0.95) <= kTarget)
    over = through_checkpoint(load, model, 1.25 * capacity, kInterval - 1s);
  const Micros above = over.percentile(0.99).value();
  print_result(measure,
               fmt::format("p99 {} at 0.8 times, {} at 1.25 times", format_duration(below),
                           format_duration(above)),
               "20 ms lies between", below <= kTarget && above > kTarget);
}

lab::Model volume_capped_at(double operations) {
  lab::Model model = lab::preset("network_600");
  model.operations_per_second = model.burst_operations = operations;
  return model;
}
std::string describe_capacity(const CapacityResult& result) {
  if (!result.commits_per_second) return "no rate";
  return fmt::format("{}{}/s ({} to {})", result.at_least ? "at least " : "",
                     format_number(*result.commits_per_second), format_number((*result.ci95)[0]),
                     format_number((*result.ci95)[1]));
}

}  // namespace walprobe::testing
