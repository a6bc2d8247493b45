// How long a crash takes.
#include "database/dry_run.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/sample_report.hpp"
#include "tests/unit/reports/advice/capacity/scattered_updates.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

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

TEST_CASE("a limit on the restart counts on syncfs where that is advised", "[recovery]") {
  WorkloadFile file = scattered_updates();
  file.data_files = 2'000'000;
  const Report report = after_recovery_probe(file, 3000, 30min);
  REQUIRE(report.probes.recovery->time > 30min);
  CHECK(advised(report, "recovery_init_sync_method") != nullptr);
  CHECK(finding_of(report, "restart_over_limit") == nullptr);
  file.server_major = 13;
  CHECK(finding_of(after_recovery_probe(file, 3000, 30min), "restart_over_limit") != nullptr);
}

TEST_CASE("redo reads a page needlessly only for an update that takes two records", "[recovery]") {
  WorkloadFile file = scattered_updates();
  file.peak.rows_changed = file.peak.rows_inserted = 100;
  const auto redo_with = [&](double records) {
    file.peak.wal_records = records;
    return after_recovery_probe(file, 500).probes.recovery->phases.redo.count();
  };
  CHECK(redo_with(500) - redo_with(300) == Approx(190 * 100 / 500).epsilon(0.05));
}

TEST_CASE("checkpoints that a log shows as forced have a price when they are spaced",
          "[recovery]") {
  WorkloadFile file{{.source = WorkloadSource::log,
                     .peak = {.wal_bytes = 22e6, .page_writes = 1},
                     .checkpoint_interval = 30s,
                     .checkpoints = CheckpointHistory{3, 3}}};
  advice::advise_on(file, file.peak.wal_bytes);
  advice::add_volume_and_price(file);
  // Nearly two intervals of 300 s in place of 30.
  CHECK(contains(file.settings.at(0).reason, "Adds 10"));
  CHECK(file.settings.at(0).reason.ends_with("GiB of WAL to a restart"));
}

TEST_CASE("a larger max_wal_size comes with what it adds to a restart", "[recovery]") {
  WorkloadFile file = scattered_updates();
  file.checkpoint_interval = 40s;
  file.server_settings = {{"max_wal_size", "80MB"}, {"checkpoint_timeout", "5min"}};
  advice::advise_on(file, file.peak.wal_bytes);
  advice::add_volume_and_price(file);
  CHECK(contains(file.settings.at(0).reason,
                 "to a restart on a volume of " + describe(file.needs_when_tuned.value())));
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

}  // namespace
}  // namespace walprobe::testing
