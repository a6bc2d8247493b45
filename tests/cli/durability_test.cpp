// Places and surroundings in which a sync is not what it seems.
#include <sys/syscall.h>

#include <algorithm>

#include "tests/shims/shims.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

void check_unsafe(const Finished& finished, std::string_view code) {
  const Report report = report_of(finished);
  CHECK(finished.status == 1);
  CHECK(name(report.durability.verdict) == "unsafe");
  CHECK_FALSE(report.recommendation.wal_sync_method);
  CHECK(report.recommendation.settings.empty());
  REQUIRE(finding_of(report, code) != nullptr);
  CHECK(finding_of(report, code)->severity == Severity::critical);
}

Arguments briefly(const std::string& probes) {
  return {"--probe", probes, "--time", "1s", "--clients", "1", "--max-size", "64MB"};
}

TEST_CASE("tmpfs is unsafe, whichever probes are chosen", "[durability]") {
  const TempDirectory memory("/dev/shm");
  check_unsafe(run_on(memory.path(), briefly(GENERATE("alignment", "cache", "methods"))),
               "ram_backed");
  CHECK(memory.empty());
}

TEST_CASE("a data directory on tmpfs makes the run unsafe", "[durability][untimed]") {
  const TempDirectory disk;
  const TempDirectory memory("/dev/shm");
  const Finished finished =
      run_on(disk.path(), {"--probe", "alignment", "--data-dir", memory.path()});
  check_unsafe(finished, "ram_backed");
  CHECK(contains(report_of(finished).durability.evidence.at(0), "--data-dir"));
}

TEST_CASE("eatmydata is unsafe, whichever probes are chosen", "[durability]") {
  const TempDirectory disk;
  const Finished finished =
      run_on(disk.path(), briefly(GENERATE("alignment", "methods")), {"eatmydata"});
  check_unsafe(finished, "sync_stubbed");
  // Its effect is seen too, and not only its name.
  CHECK(std::ranges::count(report_of(finished).target.disabled_methods, SyncMethod::fdatasync) ==
        1);
}

TEST_CASE("a filter that stubs either sync call is unsafe", "[durability][untimed]") {
  const TempDirectory disk;
  const long call = GENERATE(SYS_fsync, SYS_fdatasync);
  check_unsafe(run_on(disk.path(), briefly("alignment"), with_filter(call, 0)), "sync_stubbed");
}

TEST_CASE("a filter on some other call raises no alarm", "[durability][untimed]") {
  const TempDirectory disk;
  const Finished finished =
      run_on(disk.path(), briefly("alignment"), with_filter(SYS_swapon, EPERM));
  CHECK(finished.status == 0);
  CHECK(name(report_of(finished).durability.verdict) == "unverified");
  CHECK(report_of(finished).target.missing_calls.empty());
}

TEST_CASE("methods whose flags are dropped look fastest, are flagged, and do not win",
          "[durability]") {
  const TempDirectory disk;
  const Finished finished =
      run_on(disk.path(),
             {"--probe", "methods", "--time", "3s", "--clients", "1", "--commit-bytes", "512"},
             with_shim("drop_sync_flags"));
  const Report report = report_of(finished);
  CHECK(finished.status == 0);
  CHECK(report.target.disabled_methods ==
        std::vector{SyncMethod::open_datasync, SyncMethod::open_sync});
  std::vector<MethodRow> rows = report.probes.methods->results;
  std::erase_if(rows, [](const MethodRow& row) { return row.direct; });
  CHECK(syncs_by_flag(std::ranges::min(rows, {}, [](const MethodRow& row) {
                        return row.sync_latency.p50.value_or(1h);
                      }).method));
  REQUIRE(report.recommendation.wal_sync_method);
  CHECK_FALSE(syncs_by_flag(*report.recommendation.wal_sync_method));
  CHECK(finding_of(report, "method_skips_flush") != nullptr);
  CHECK(finding_of(report, "sync_flags_dropped") != nullptr);
}

TEST_CASE("a call that is missing is a critical finding, unless the server can do without it",
          "[durability][untimed][unsanitized]") {
  const auto [prefix, call, severity] = GENERATE(table<Arguments, std::string, Severity>({
      {with_filter(SYS_sync_file_range, ENOSYS), "sync_file_range", Severity::info},
      {with_filter(SYS_sync_file_range, EPERM), "sync_file_range", Severity::critical},
      {with_filter(SYS_fdatasync, EINVAL), "fdatasync", Severity::critical},
      {with_shim("refuse_directory_sync"), "fsync of a directory", Severity::info},
  }));
  const TempDirectory disk;
  const Report report = report_of(run_on(disk.path(), briefly("alignment"), prefix));
  const Finding* finding = finding_of(report, "call_missing");
  REQUIRE(finding != nullptr);
  CHECK(finding->severity == severity);
  CHECK(report.complete);
  CHECK(finding->message.starts_with(call));
  CHECK(disk.empty());
}

TEST_CASE("where O_DIRECT is refused, every default probe goes on buffered", "[durability]") {
  const TempDirectory disk;
  const Finished finished = run_on(disk.path(), {"--time", "3s"}, with_shim("refuse_direct"));
  const Report report = report_of(finished);
  CHECK(finished.status == 0);
  CHECK(report.complete);
  CHECK(finding_of(report, "direct_io_refused") != nullptr);
  CHECK(name(report.probes.cache->behaviour) == "unknown");
  CHECK(report.recommendation.wal_sync_method);
}

}  // namespace
}  // namespace walprobe::testing
