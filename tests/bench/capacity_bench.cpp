// The capacity probe against disks whose limits are known, against itself, and against a real
// server.
#include <fmt/format.h>

#include <algorithm>

#include "postgres/pgbench.hpp"
#include "tests/bench/bench_server.hpp"
#include "tests/lab/cgroup.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

CapacityResult capacity_on(const Path& directory, const Arguments& prefix = {}) {
  return report_of(run_on(directory, {"--probe", "capacity"}, prefix)).probes.capacity.value();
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

Micros time_without_disk(postgres::Cluster& cluster, const ServerLoad& load) {
  cluster.reconfigure({{"synchronous_commit", "off"}});
  postgres::Pgbench pgbench(cluster, {load.script, 1, 500});
  pgbench.run_for(3s);
  stats::Histogram latency;
  pgbench.finish([&](const postgres::Transaction& done) { latency.record(done.service()); });
  cluster.reconfigure({{"synchronous_commit", "on"}});
  return latency.percentile(0.5).value();
}

ServerLoad built_in_load() {
  ServerLoad load = BenchServer::shared().loads().front();
  load.clients = built_in_workload().clients;
  return load;
}

TEST_CASE("the built-in workload is pgbench's", "[capacity][built_in]") {
  REQUIRE_LAB();
  BenchServer& server = BenchServer::shared();
  const BenchServer::Cycle cycle = server.steady_cycle(built_in_load(), 1000, [] {});
  const auto commits = static_cast<double>(cycle.latency.count());
  const Demand model = demand_at(built_in_workload(), commits / 30, {});
  print_result("The built-in workload, from `pgbench -N` at 1,000 a second",
               fmt::format("{:.0f} commits; {:.0f} bytes of WAL with {:.0f} images; {:.0f} pages "
                           "written; {} without the disk",
                           commits, cycle.wal_bytes, cycle.images, cycle.pages,
                           format_duration(time_without_disk(server.cluster(), built_in_load()))),
               "the model's pages within 10%",
               std::abs(model.pages_per_second * 27 / cycle.pages - 1) < 0.1);
}

// On two cores the server itself stops near 2,300 commits a second, so these disks are slower.
TEST_CASE("a real server holds 0.8 times the capacity and not 1.25 times", "[capacity][server]") {
  REQUIRE_LAB();
  lab::Model ssd = lab::preset("ssd");
  ssd.flush_cost = 5ms;
  BenchServer& server = BenchServer::shared();
  server.try_capacity(built_in_load(), "SSD with a 5 ms flush", ssd, {});
  server.try_capacity(built_in_load(), "volume of 600 operations", volume_capped_at(600), {});
  server.try_capacity(built_in_load(), "volume of 1,500 operations", volume_capped_at(1500), {});
}

}  // namespace

}  // namespace walprobe::testing
