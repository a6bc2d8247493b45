// What volume to buy, and how long a crash takes.
#include "database/dry_run.hpp"
#include "database/sizing.hpp"
#include "reports/advice/capacity/sizing.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/probe_rig.hpp"
#include "tests/support/sample_report.hpp"
#include "tests/support/simulated_clock.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

// Each commit changes a page that no other does.
WorkloadFile scattered_updates(double reads = 0) {
  return {{.peak = {.commits = 100,
                    .wal_bytes = 830'000,
                    .page_writes = 100,
                    .page_reads = reads,
                    .images = 100},
           .checkpoint_interval = 100s}};
}

Sizing sized(const WorkloadFile& file, const VolumeGoal& goal = {}) {
  return advice::size_volume(file, workload::settings_of(file), goal);
}

TEST_CASE("the volume to buy has room for the headroom, and little more", "[size]") {
  const Sizing sizing = sized(scattered_updates(400));
  // A sync, a page and four reads for each commit, at twice the peak and the model's margin.
  const double mean = 6 * 100 * 2 / kProvenShare;
  CHECK(sizing.need.caps.iops.value() > 0.95 * mean);
  CHECK(sizing.need.caps.iops.value() < 1.5 * mean);
  CHECK(sizing.operations.reads == Approx(4.0 / 6).margin(0.08));
  CHECK(contains(sizing.next, "more memory"));
  CHECK(sizing.wal.iops.value() < sizing.data.iops.value() / 3);
  CHECK(sizing.data.iops.value() < sizing.need.caps.iops.value());
}

TEST_CASE("a volume for more load holds less load too", "[size]") {
  // At the higher rate, the evictions of one burst cover so much of this small table that they
  // merge.
  WorkloadFile file{
      {.peak = {.commits = 450, .wal_bytes = 4.3e6, .page_writes = 550, .images = 530},
       .clients = 16,
       .checkpoint_interval = 30s,
       .server_settings = {{"shared_buffers", "128MB"}},
       .data_bytes = 340e6}};
  CHECK(sized(file, {.headroom = 3}).need.caps.iops.value() >=
        0.95 * sized(file, {.headroom = 2.1}).need.caps.iops.value());
}

TEST_CASE("where no IOPS will do, size says what would", "[size]") {
  WorkloadFile file = scattered_updates();
  SECTION("a sync that is too slow") {
    const VolumeNeed need = sized(file, {.sync_time = 15ms}).need;
    CHECK_FALSE((need.caps.iops || need.needed_clients));
    CHECK((need.needed_sync_time > 3ms && need.needed_sync_time < 5ms));
  }
  SECTION("too few connections") {
    file.clients = 1;
    const VolumeNeed need = sized(file, {.sync_time = 5ms}).need;
    CHECK_FALSE(need.caps.iops);
    REQUIRE(need.needed_clients);
    file.clients = need.needed_clients;
    CHECK(sized(file, {.sync_time = 5ms}).need.caps.iops);
  }
}

RestartSpeeds speeds_at(double iops) { return database::restart_speeds_of({iops, 1e9}, 1ms); }

Report after_recovery_probe(const WorkloadFile& file, double iops,
                            std::optional<Seconds> limit = {}) {
  Report report = sample_report();
  report.run->workload = file;
  report.run->settings = workload::settings_of(file);
  report.run->options.max_recovery = limit;
  report.probes.recovery = RecoveryResult{.speeds = speeds_at(iops)};
  advice::judge_report(report);
  return report;
}

const AdvisedSetting* advised(const Report& report, std::string_view name) {
  const auto found = std::ranges::find(report.recommendation.settings, name, &AdvisedSetting::name);
  return found == report.recommendation.settings.end() ? nullptr : &*found;
}

TEST_CASE("a crash leaves nearly two intervals of WAL and pages", "[recovery]") {
  WorkloadFile file = scattered_updates();
  const RecoveryResult result = after_recovery_probe(file, 500).probes.recovery.value();
  CHECK(result.work.wal_bytes == Approx(190 * 830'000).epsilon(0.02));
  CHECK(result.phases.checkpoint.count() == Approx(190 * 100 / 500).epsilon(0.05));
  // Each transaction may have a page prefetched, and the WAL comes 128 KiB at a time.
  CHECK((result.phases.redo - result.work.redo_cpu).count() ==
        Approx(190 * (100 + 830'000.0 / 131'072) / 500).epsilon(0.05));
  CHECK(result.range_seconds.value()[0] < result.time.value().count());
  CHECK(result.range_seconds.value()[1] > result.time.value().count());
  CHECK(result.work.redo_cpu_is_assumed);

  file.redo_bytes_per_cpu_second = 830'000;
  const Report slow = after_recovery_probe(file, 500);
  CHECK(slow.probes.recovery->work.redo_cpu.count() == Approx(190).epsilon(0.02));
  CHECK(finding_of(slow, "long_restart") != nullptr);
  CHECK(advised(slow, "recovery_init_sync_method") == nullptr);
  file.data_files = 50'000;
  CHECK(advised(after_recovery_probe(file, 500), "recovery_init_sync_method") != nullptr);
}

TEST_CASE("the settings advised for a limit keep the top of the range within it", "[recovery]") {
  const WorkloadFile file = scattered_updates();
  Report report = after_recovery_probe(file, 500, 60s);
  CHECK_FALSE(advice::check(report, {.max_recovery = 60s}).passed);
  for (const char* name : {"checkpoint_timeout", "max_wal_size"}) {
    REQUIRE(advised(report, name) != nullptr);
    apply_setting(report.run->settings, name, advised(report, name)->value);
  }
  advice::judge_report(report);
  CHECK(report.probes.recovery->range_seconds.value()[1] == Approx(58.5).margin(1.5));
  CHECK(advice::check(report, {.max_recovery = 60s}).passed);

  const Report hopeless = after_recovery_probe(file, 500, 5s);
  CHECK(advised(hopeless, "checkpoint_timeout") == nullptr);
  CHECK(finding_of(hopeless, "restart_over_limit") != nullptr);
  CHECK_FALSE(advice::check(sample_report(), {.max_recovery = 1h}).passed);
}

TEST_CASE("syncfs is advised for many files, unless it is set or the version lacks it",
          "[recovery]") {
  WorkloadFile file = scattered_updates();
  file.data_files = 100'000;
  const Report report = after_recovery_probe(file, 3000);
  CHECK(advised(report, "recovery_init_sync_method") != nullptr);
  file.server_major = 13;
  CHECK(advised(after_recovery_probe(file, 3000), "recovery_init_sync_method") == nullptr);
  file.server_major = 14;
  file.server_settings.push_back({"recovery_init_sync_method", "syncfs"});
  const Report with_syncfs = after_recovery_probe(file, 3000);
  CHECK(advised(with_syncfs, "recovery_init_sync_method") == nullptr);
  CHECK(*with_syncfs.probes.recovery->time < *report.probes.recovery->time - 1min);
}

TEST_CASE("a larger max_wal_size comes with what it adds to a restart", "[recovery]") {
  WorkloadFile file = scattered_updates();
  file.checkpoint_interval = 40s;
  file.server_settings = {{"max_wal_size", "80MB"}, {"checkpoint_timeout", "5min"}};
  advice::advise_on(file, file.peak.wal_bytes);
  advice::add_volume_and_price(file);
  CHECK(contains(file.settings.at(0).reason,
                 "to a restart on a volume of " + describe(file.needs.value())));
  const Report report = after_recovery_probe(file, 500);
  const std::string& reason = advised(report, "max_wal_size")->reason;
  CHECK((reason.ends_with("to a restart") && !contains(reason, "on a volume")));
}

TEST_CASE("compare, summarize and Prometheus take the restart", "[recovery]") {
  const Report quick = after_recovery_probe(scattered_updates(), 3000);
  const Report slow = after_recovery_probe(scattered_updates(), 500);
  CHECK_FALSE(advice::compare(quick, slow, 0.3).passed);
  CHECK(advice::compare(slow, quick, 0.3).passed);
  CHECK(advice::member_of(slow, {}, "slow.json").recovery.value().count() ==
        Approx(slow.probes.recovery->time->count()));
  CHECK(contains(formats::render(slow, formats::Format::prometheus), "walprobe_recovery_seconds{"));
}

TEST_CASE("the recovery probe measures each phase's own speed", "[probes][recovery]") {
  ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
    if (call.name == "pread") return call.file.starts_with("relation") ? 4ms : 1ms;
    return call.name == "sync_file_range" ? 2ms : is_flush(call) ? 3ms : 0ms;
  });
  rig.space_bytes = 32 * kMiB;
  const RestartSpeeds speeds = rig.run(&Probes::recovery, 10s).speeds;
  CHECK(speeds.reads_per_second == Approx(250).epsilon(0.05));
  CHECK(speeds.wal_bytes_per_second == Approx(1000 * kPageBytes).epsilon(0.1));
  CHECK(speeds.file_syncs_per_second == Approx(200).epsilon(0.05));
  CHECK(speeds.scattered_pages_per_second == Approx(500).epsilon(0.15));
  CHECK(speeds.adjacent_pages_per_second > 10 * speeds.scattered_pages_per_second);
}

}  // namespace
}  // namespace walprobe::testing
