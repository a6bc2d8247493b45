// `size` and the recovery probe, against a real server.
#include <fmt/format.h>

#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"
#include "tests/bench/server_loads.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::testing {
namespace {

enum class Binding { operations, bytes };

// A capture that WALPROBE_KEEP already holds is not made again.
std::string workload_of(const ServerLoad& load, Seconds interval) {
  const std::string name = "size of " + load.name;
  if (const auto json = kept(name)) return *json;
  RealServer server(load, interval);
  server.capture();
  keep(name, read_file(server.workload_file()));
  return read_file(server.workload_file());
}

// Each trial is a section, and has a new cluster.
void try_size(const ServerLoad& load, Binding binding, Seconds interval = 30s) {
  REQUIRE_LAB();
  const TempDirectory directory;
  const std::string file = directory / "workload.json";
  write_file(file, workload_of(load, interval));
  const auto printed = [&](const char* format) {
    return run_walprobe({"size", file, "--format", format}).out;
  };
  const TunedOrder order = codec::read_json<Sizing>(printed("json"), "size", "size").tuned.value();
  const std::string measure = load.name + ": " + describe(order.caps);
  const VolumeGoal goal;
  RealServer server(load, interval);
  const auto p99_of = [&](const std::string& sql, const VolumeCaps& caps, double times) {
    server.move_in(sql);
    return server.try_first_day(volume_of(caps), times);
  };
  SECTION("whole") {
    const Micros p99 = p99_of(printed("sql"), order.caps, goal.headroom);
    keep("timeline of " + load.name, server.timeline());
    print_result(measure, "p99 " + format_duration(p99), "20 ms", p99 <= goal.target_p99);
  }
  SECTION("half") {
    VolumeCaps half = order.caps;
    *(binding == Binding::bytes ? half.bytes_per_second : half.iops) /= 2;
    const Micros p99 = p99_of(printed("sql"), half, goal.headroom);
    print_result(measure, "p99 " + format_duration(p99) + " on " + describe(half), "over 20 ms",
                 p99 > goal.target_p99);
  }
  SECTION("peak") {
    const Micros with = p99_of(printed("sql"), order.caps, 1);
    const Micros without = p99_of("", order.caps, 1);
    print_result(measure,
                 fmt::format("p99 at the peak {} with the settings, {} without",
                             format_duration(with), format_duration(without)),
                 "no worse", with <= without);
  }
}

TEST_CASE("size: TPC-B", "[size]") { try_size(tpcb_load(), Binding::operations); }
TEST_CASE("size: skewed", "[size]") { try_size(skewed_load(), Binding::operations); }
TEST_CASE("size: mostly reads", "[size]") { try_size(mostly_reads_load(), Binding::operations); }
TEST_CASE("size: wide inserts", "[size]") { try_size(wide_inserts_load(), Binding::bytes); }
TEST_CASE("size: bulk load", "[size]") { try_size(bulk_load(), Binding::bytes); }
TEST_CASE("size: long checkpoints", "[size]") {
  try_size(in_memory_load(30), Binding::operations, 5min);
}

TEST_CASE("size is quick and small", "[sizing]") {
  for (const auto& [name, workload] :
       {std::pair{"3,000 inserts a second",
                  R"({"commits_per_second": 3000, "clients": 50, "wal_bytes_per_second": 3e6,
                      "page_writes_per_second": 300, "new_pages_per_second": 280})"},
        {"8,000 commits and 20,000 reads a second, 5 TB",
         R"({"commits_per_second": 8000, "clients": 128, "wal_bytes_per_second": 8e7,
             "page_writes_per_second": 8000, "page_reads_per_second": 2e4, "data_bytes": 5e12,
             "server_settings": [{"name": "shared_buffers", "value": "64GB"}]})"}}) {
    const Finished run = run_walprobe({"size", "-"}, workload);
    REQUIRE(run.status == 0);
    print_result(std::string("`size` for ") + name,
                 format_duration(run.wall) + ", " + format_size(run.peak_memory_bytes),
                 "10 s, 100 MB", run.wall < 10s && run.peak_memory_bytes < 100'000'000);
  }
}

void try_restart(RealServer& server, const NamedDisk& disk, Seconds interval = 30s) {
  const Report report = server.run(disk.model, {"--probe", "recovery"});
  const RecoveryResult& predicted = report.probes.recovery.value();
  const auto [low, high] = predicted.range_seconds.value();
  const Seconds real = server.restart_after_crash(disk.model, interval);
  const std::string trial = server.load().name + ", " + disk.name;
  keep("restart of " + trial, report_json(report));
  keep("log of " + trial,
       server.cluster().log() + server.cluster().query({"table pg_stat_recovery_prefetch"}));
  print_result(
      trial,
      fmt::format("{} ({:.1f} to {:.1f}); the server took {}", format_duration(*predicted.time),
                  low, high, format_duration(real)),
      "within 30%, and in the range",
      std::abs(*predicted.time / real - 1) <= 0.3 && real.count() >= low && real.count() <= high);
}

void try_restarts(const ServerLoad& load) {
  REQUIRE_LAB();
  RealServer server(load);
  server.capture();
  // With a flush of 5 ms, 50,000 tables would take minutes.
  for (const NamedDisk& disk :
       {of_iops(800), of_mib(20), NamedDisk{"SSD, 0.5 ms flush", ssd_with_flush_of(500us)}})
    try_restart(server, disk);
}

TEST_CASE("restart: TPC-B", "[restart]") { try_restarts(tpcb_load()); }
TEST_CASE("restart: wide inserts", "[restart]") { try_restarts(wide_inserts_load()); }
TEST_CASE("restart: many tables", "[restart]") { try_restarts(many_tables_load()); }

TEST_CASE("restart: 45 s checkpoints", "[restart]") {
  REQUIRE_LAB();
  constexpr Seconds kInterval = 45s;
  // With room on their pages, updates take one record each.
  const unsigned fill_factor = GENERATE(90U, 100U);
  RealServer server({.name = fmt::format("`pgbench -N`, fillfactor {}", fill_factor),
                     .script = kSimpleUpdate,
                     .scale = 50,
                     .fill_factor = fill_factor,
                     .shared_buffers_bytes = 256 * kMiB},
                    kInterval);
  server.capture();
  try_restart(server, of_iops(700), kInterval);
}

TEST_CASE("restart: within a limit", "[restart]") {
  REQUIRE_LAB();
  constexpr Seconds kLimit = 80s;
  RealServer server(tpcb_load());
  server.capture();
  const lab::Model disk = volume_of_iops(800);
  const Report report = server.run(
      disk, {"--probe", "recovery", "-c", "checkpoint_timeout=5min", "--max-recovery", "80s"});
  Settings settings;
  for (const AdvisedSetting& advised : report.recommendation.settings) {
    apply_setting(settings, advised.name, advised.value);
    server.cluster().reconfigure({{advised.name, advised.value}});
  }
  const Seconds real = server.restart_after_crash(disk, settings.checkpoint_timeout);
  print_result(
      fmt::format("TPC-B, 800 IOPS: {} predicted, so checkpoint_timeout = {} and max_wal_size = {}",
                  format_duration(report.probes.recovery.value().time.value()),
                  show_setting(settings, "checkpoint_timeout"),
                  show_setting(settings, "max_wal_size")),
      "the server took " + format_duration(real), format_duration(kLimit), real <= kLimit);
}

}  // namespace
}  // namespace walprobe::testing
