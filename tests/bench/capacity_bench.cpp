// The capacity probe against disks whose limits are known, against itself, and against a real
// server.
#include <fmt/format.h>

#include <algorithm>

#include "postgres/pgbench.hpp"
#include "postgres/statistics.hpp"
#include "postgres/workloads.hpp"
#include "stats/interval.hpp"
#include "tests/lab/cgroup.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

CapacityResult capacity_on(const Path& directory, const Arguments& prefix = {},
                           const Arguments& arguments = {"--probe", "capacity"}) {
  return report_of(run_on(directory, arguments, prefix)).probes.capacity.value();
}

std::string describe_capacity(const CapacityResult& result) {
  if (!result.commits_per_second) return "no rate";
  return fmt::format("{}{}/s ({} to {})", result.at_least ? "at least " : "",
                     format_number(*result.commits_per_second), format_number((*result.ci95)[0]),
                     format_number((*result.ci95)[1]));
}

void print_limit(const std::string& disk, const CapacityResult& result, Limit truth,
                 double cap = 0) {
  const double error = cap > 0 ? result.limit_per_second.value_or(0) / cap : 1;
  print_result(
      "The limit of " + disk,
      fmt::format("{}{}; {}", name(result.limited_by),
                  cap > 0 ? ", sized " + format_change(error) : "", describe_capacity(result)),
      name(truth), result.limited_by == truth && std::abs(error - 1) <= 0.1);
}

TEST_CASE("the limit is named and sized", "[capacity][limits]") {
  REQUIRE_LAB();
  using enum Limit;
  for (const auto& [preset, truth, cap] : std::to_array<std::tuple<const char*, Limit, double>>(
           {{"platter", sync_latency, 0},
            {"ssd", sync_latency, 0},
            {"network_600", iops, 600},
            {"network_3000", iops, 3000},
            {"network_narrow", bandwidth, 16 * kMiB},
            {"stalling", stalls, 0}})) {
    print_limit(fmt::format("simulated {}", preset), capacity_on(lab::Disk{preset}.path()), truth,
                cap);
  }
  const lab::Disk disk{"ssd_protected"};
  const lab::WriteCap cap(disk, 2000);
  REQUIRE(cap.works);
  print_limit("a cgroup of 2,000 writes a second", capacity_on(disk.path(), cap.prefix()),
              cgroup_io, 2000);
  print_limit("tmpfs", capacity_on(TempDirectory("/dev/shm").path()), cpu);
}

// `pgbench -N` as docs/capacity.md gives it.
class BenchServer {
 public:
  explicit BenchServer(const lab::Disk& disk)
      : directory_(disk.path()), cluster_(plan(disk), directory_, directory_) {
    postgres::define_functions(cluster_);
    cluster_.finish(os::Process(cluster_.client(
                        "pgbench", {"-i", "-q", "-I", "dtGvp", "-s", "200", "-F", "90"})),
                    600s);
    postgres::warm_up_segments(cluster_, 120s);
    cluster_.reconfigure({{"checkpoint_timeout", "30s"}});
  }

  struct Cycle {
    stats::Histogram latency;
    ServerCounters before;
    ServerCounters after;
  };

  // The second of two checkpoint intervals: the first dirties the pages that it writes.
  Cycle run_at(double rate) {
    Cycle cycle;
    cluster_.query({"checkpoint"});
    cluster_.query({"checkpoint"});  // With nothing to write, this only restarts the timer.
    const Nanos from = os::wall_time() + 30s;
    postgres::Pgbench pgbench(cluster_, {script(), built_in_workload().clients, rate, ++seed_});
    pgbench.run_for(from - os::wall_time());
    cycle.before = postgres::read_counters(cluster_);
    pgbench.run_for(from + 30s - os::wall_time());
    cycle.after = postgres::read_counters(cluster_);
    pgbench.finish([&](const postgres::Transaction& done) {
      if (done.end >= from && done.end < from + 30s) cycle.latency.record(done.latency);
    });
    return cycle;
  }

  // Ends the checkpoint that is under way.
  void come_to_rest() { cluster_.query({"checkpoint"}); }

  Micros time_without_disk() {
    cluster_.reconfigure({{"synchronous_commit", "off"}});
    postgres::Pgbench pgbench(cluster_, {script(), 1, 500, ++seed_});
    pgbench.run_for(3s);
    stats::Histogram latency;
    pgbench.finish([&](const postgres::Transaction& done) { latency.record(done.service()); });
    cluster_.reconfigure({{"synchronous_commit", "on"}});
    return latency.percentile(0.5).value();
  }

  double table_pages() {
    return parse_number(cluster_.query({"select pg_relation_size('pgbench_accounts') / 8192"}))
        .value();
  }

 private:
  static postgres::ClusterPlan plan(const lab::Disk& disk) {
    postgres::ClusterPlan plan = test_cluster_plan(disk.path());
    plan.connections = built_in_workload().clients;
    plan.settings.shared_buffers_bytes = 4 * kGiB;
    plan.settings.max_wal_bytes = 3 * kGiB;
    plan.settings.checkpoint_timeout = 24h;
    plan.patience = 300s;
    return plan;
  }

  // The script that -N runs, as pgbench itself prints it.
  std::string script() const {
    const std::string shown = run_program({cluster_.plan().installation.program("pgbench"),
                                           "--show-script", "simple-update"})
                                  .err;
    return "\\set scale 200\n" + shown;
  }

  os::PosixDirectory directory_;
  postgres::Cluster cluster_;
  std::uint64_t seed_ = 0;
};

void print_built_in(BenchServer& server) {
  const auto [latency, before, after] = server.run_at(1000);
  const auto commits = static_cast<double>(latency.count());
  const auto rise = [&, from = before, to = after](std::uint64_t ServerCounters::* counter) {
    return static_cast<double>(to.*counter - from.*counter);
  };
  const Demand model = demand_at(built_in_workload(), commits / 30, {});
  const double pages = rise(&ServerCounters::checkpoint_pages);
  print_result("The built-in workload, from `pgbench -N` at 1,000 a second",
               fmt::format("{:.0f} commits; {:.0f} bytes of WAL with {:.0f} images; {:.0f} pages "
                           "written of {:.0f}; {} without the disk",
                           commits, rise(&ServerCounters::wal_bytes),
                           rise(&ServerCounters::full_page_images), pages, server.table_pages(),
                           format_duration(server.time_without_disk())),
               "the model's pages within 10%",
               std::abs(model.pages_per_second * 27 / pages - 1) < 0.1);
}

TEST_CASE("a real server holds 0.8 times the capacity and not 1.25 times", "[capacity][server]") {
  REQUIRE_LAB();
  lab::Disk disk{"instant", {.bytes = 12 * kGiB}};
  BenchServer server(disk);
  print_built_in(server);
  for (const char* preset : {"ssd", "network_600", "network_3000"}) {
    server.come_to_rest();
    disk.set_model(lab::preset(preset));
    const CapacityResult result =
        capacity_on(disk.path(), {}, {"--probe", "capacity", "--allow-live"});
    std::array<Micros, 2> p99s;
    for (const bool over : {false, true}) {
      disk.set_model(lab::preset(preset));
      p99s.at(over ? 1 : 0) = server.run_at(result.commits_per_second.value() * (over ? 1.25 : 0.8))
                                  .latency.percentile(0.99)
                                  .value();
      disk.set_model(lab::preset("instant"));
      server.come_to_rest();
    }
    print_result(
        fmt::format("`pgbench -N` on simulated {}, capacity {}", preset, describe_capacity(result)),
        fmt::format("p99 {} at 0.8 times, {} at 1.25 times", format_duration(p99s[0]),
                    format_duration(p99s[1])),
        "20 ms lies between", p99s[0] <= 20ms && p99s[1] > 20ms);
  }
}

}  // namespace

}  // namespace walprobe::testing
