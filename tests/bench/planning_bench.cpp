// `size` and the recovery probe, against a real server.
#include <fmt/format.h>

#include "reports/json/report_json.hpp"
#include "tests/bench/server_loads.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::testing {
namespace {

enum class Binding { operations, bytes };

void try_size(const ServerLoad& load, Binding binding) {
  REQUIRE_LAB();
  RealServer server(load);
  server.capture();
  keep("size of " + load.name, read_file(server.workload_file()));
  const VolumeNeed need = read_workload(read_file(server.workload_file()), "capture").needs.value();
  const auto p99_with = [&](double share) {
    lab::Model model =
        volume_of_iops((binding == Binding::operations ? share : 1) * need.caps.iops.value());
    model.bytes_per_second = static_cast<std::uint64_t>((binding == Binding::bytes ? share : 1) *
                                                        need.caps.bytes_per_second.value());
    return server.try_load(model, need.goal.headroom).percentile(0.99).value();
  };
  const Micros whole = p99_with(1);
  const Micros part = p99_with(0.6);
  print_result(load.name + ": " + describe(need),
               fmt::format("p99 {} on that, {} with 60% of the {}", format_duration(whole),
                           format_duration(part), binding == Binding::bytes ? "bytes" : "IOPS"),
               "20 ms lies between", whole <= need.goal.target_p99 && part > need.goal.target_p99);
}

TEST_CASE("size: TPC-B", "[size]") { try_size(tpcb_load(), Binding::operations); }
TEST_CASE("size: hot rows", "[size]") { try_size(hot_rows_load(), Binding::operations); }
TEST_CASE("size: skewed", "[size]") { try_size(skewed_load(), Binding::operations); }
TEST_CASE("size: mostly reads", "[size]") { try_size(mostly_reads_load(), Binding::operations); }
TEST_CASE("size: wide inserts", "[size]") { try_size(wide_inserts_load(), Binding::bytes); }

void try_restart(RealServer& server, const NamedDisk& disk) {
  const Report report = server.run(disk.model, {"--probe", "recovery"});
  const RecoveryResult& predicted = report.probes.recovery.value();
  const auto [low, high] = predicted.range_seconds.value();
  const Seconds real = server.restart_after_crash(disk.model);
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
