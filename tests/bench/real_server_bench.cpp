// `capture` against what a real server did, and `run --workload` against what it can do.
#include <fmt/format.h>

#include "database/dry_run.hpp"
#include "reports/formats/exports/config.hpp"
#include "reports/json/report_json.hpp"
#include "tests/bench/server_loads.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"

namespace walprobe::testing {
namespace {

void print_capture(RealServer& server, const Truth& truth) {
  const std::string json = read_file(server.workload_file());
  keep(server.load().name, json);
  const WorkloadRates mean = read_workload(json, "capture").mean.value();
  const auto against = [&](std::optional<double> rate, double count) {
    return rate.value() * truth.time.count() / count;
  };
  const double wal = against(mean.wal_bytes, truth.wal_bytes);
  const double logged =
      against(captured({"--log", "-"}, truth.log).peak.wal_bytes, truth.wal_bytes);
  // With few reads, one file that is opened makes the difference.
  const bool reads = truth.disk_reads > 10 * truth.time.count();
  const double read = reads ? against(mean.page_reads, truth.disk_reads) : 1;
  print_result("Capture of " + server.load().name,
               fmt::format("WAL {}, and {} from the log; reads {}", format_change(wal),
                           format_change(logged), reads ? format_change(read) : "none"),
               "WAL 10%, reads 25%", std::abs(wal - 1) <= 0.1 && std::abs(read - 1) <= 0.25);
}

void try_capacity(RealServer& server, const NamedDisk& disk) {
  // Longer checkpoints would make each trial last most of an hour.
  const Report report =
      server.run(disk.model, {"--probe", "capacity", "-c", "checkpoint_timeout=30s"});
  const std::string trial = server.load().name + ", " + disk.name;
  keep(trial, report_json(report));
  const CapacityResult& result = report.probes.capacity.value();
  const std::string measure =
      fmt::format("{}: {}, {}", trial, describe_capacity(result), name(result.limited_by));
  if (!result.confirmed) return print_result(measure, "not tried", "a confirmed capacity", false);
  std::vector<AdvisedSetting> changes;
  changes.reserve(result.changes.size());
  for (const auto& [name, value] : result.changes) changes.push_back({name, value});
  const auto p99_at = [&](double share) {
    server.move_in(changes.empty() ? "" : formats::config_text(changes, formats::Format::sql, {}));
    return server.try_load(disk.model, share * *result.headroom).percentile(0.99).value();
  };
  const Micros below = p99_at(0.8);
  keep("timeline of " + trial, server.timeline());
  const Micros above = p99_at(1.4);
  print_result(measure,
               fmt::format("p99 {} at 0.8 times, {} at 1.4 times", format_duration(below),
                           format_duration(above)),
               "20 ms lies between", below <= result.target_p99 && above > result.target_p99);
}

void try_on(const ServerLoad& load, const std::vector<NamedDisk>& disks) {
  REQUIRE_LAB();
  RealServer server(load);
  print_capture(server, server.capture());
  for (const NamedDisk& disk : disks) try_capacity(server, disk);
}

// On two cores the server itself stops near 2,300 commits a second, so the disks are slow ones.
TEST_CASE("capacity: in memory", "[server][designed_on]") {
  try_on(in_memory_load(), {of_iops(600), of_mib(20), costly_ssd()});
}
TEST_CASE("capacity: wide inserts", "[server][designed_on]") {
  try_on(wide_inserts_load(), {of_iops(600)});
}
TEST_CASE("capacity: TPC-B", "[server][designed_on]") {
  try_on(tpcb_load(), {of_iops(1000), of_mib(30), costly_ssd()});
}
TEST_CASE("capacity: beyond memory", "[server][designed_on]") {
  try_on(beyond_memory_load(), {of_iops(1000)});
}
TEST_CASE("capacity: vacuum", "[server][designed_on]") { try_on(vacuum_load(), {of_iops(1000)}); }
TEST_CASE("capacity: hot rows", "[server][held_out]") {
  try_on(hot_rows_load(), {of_iops(300), costly_ssd()});
}
TEST_CASE("capacity: skewed", "[server][held_out]") { try_on(skewed_load(), {of_iops(600)}); }
TEST_CASE("capacity: random key", "[server][held_out]") {
  try_on(random_key_load(), {of_iops(1000), of_mib(30)});
}
TEST_CASE("capacity: mostly reads", "[server][held_out]") {
  try_on(mostly_reads_load(), {of_iops(1500)});
}

TEST_CASE("the built-in workload is pgbench's", "[built_in]") {
  REQUIRE_LAB();
  ServerLoad load = in_memory_load(200);
  load.rate = *built_in_model().commits_per_second;
  RealServer server(load);
  const Truth truth = server.capture();
  const database::Cycle cycle = database::dry_run(built_in_model(), {}, load.rate).cycle;
  const double wal = cycle.wal_bytes(cycle.mean()) * truth.time.count() / truth.wal_bytes;
  const double pages = 2 * cycle.total().page_writes() / truth.checkpoint_pages;
  print_result("The built-in workload against `pgbench -N` at 1,000 a second",
               fmt::format("WAL {}, pages {}", format_change(wal), format_change(pages)), "10%",
               std::abs(wal - 1) < 0.1 && std::abs(pages - 1) < 0.1);
}

}  // namespace
}  // namespace walprobe::testing
