// The time budget, and the probes beyond the sync method, on disks whose truth is known.
#include "os/clock.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/writer_rows.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a short run on a platter does fewer rounds and admits what it could not resolve",
          "[lab][run][thorough]") {
  REQUIRE_LAB();
  const lab::Disk disk{"platter"};
  const Finished run = run_on(disk.path(), {"--time", "5s"});
  const Report report = report_of(run);
  CHECK(run.status == 0);
  // Twelve rows of at least two turns each leave no time for all the rounds.
  CHECK(report.probes.methods->results.front().commits.rounds.size() < 20);
  CHECK(report.recommendation.wal_sync_method == SyncMethod::fdatasync);
  CHECK(finding_of(report, "too_few_samples") != nullptr);
}

TEST_CASE("a nearly full disk gets a smaller run, or none", "[lab][run]") {
  REQUIRE_LAB();
  const lab::Disk disk{"instant", {.bytes = 128 * lab::mib}};
  CHECK(run_on(disk.path(), {"--time", "1s"}).status == 0);
  const std::uint64_t filler = std::filesystem::space(disk.path()).available - 10 * kMiB;
  REQUIRE(run_program({"fallocate", "-l", std::to_string(filler), disk.path() / "filler"}).status ==
          0);
  const Finished refused = run_on(disk.path(), {});
  CHECK(refused.status == 1);
  CHECK(contains(refused.out, "a new cluster needs 64 MiB"));
}

TEST_CASE("one write for four pages beats four synchronous ones", "[lab][tuning]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd"};
  const Report report = report_of(run_on(disk.path(), {"--probe", "writer", "--time", "4s"}));
  const double multipage = synchronous_commit_rate(report, WritePath::multipage);
  const double page = synchronous_commit_rate(report, WritePath::page);
  CHECK(multipage > 1.8 * page);
  CHECK(!report.probes.writer->results.back().durable);
}

TEST_CASE("a ring that fills under synchronous writes gets wal_buffers advised",
          "[lab][tuning][thorough]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd"};
  const Finished run =
      run_on(disk.path(), {"--probe", "writer", "--time", "8s", "-c", "wal_buffers=32kB", "-c",
                           "wal_sync_method=open_datasync"});
  CHECK(report_of(run).probes.writer->sweeps.at(0).trials.at(0).ring_full_writes > 0U);
  CHECK(contains(run_walprobe({"render", "-"}, run.out).out, "wal_buffers = 16MB: +"));
}

TEST_CASE("sustained finds when the burst credits ran out", "[lab][tuning][thorough]") {
  REQUIRE_LAB();
  lab::Model model = lab::preset("network_burst");
  model.burst_bytes = 100 * lab::mib;
  model.baseline_bytes_per_second = 2 * lab::mib;
  const lab::Disk disk{model};
  const Nanos started = os::system_clock().now();
  const Report report = report_of(
      run_on(disk.path(), {"--probe", "sustained", "--time", "12s", "--max-size", "64MB"}));
  const SustainedResult& result = *report.probes.sustained;
  REQUIRE(result.slowdown);
  const Seconds truth = disk.counters().credits_exhausted.value().time_since_epoch() - started;
  CHECK((*result.setup + result.slowdown->after).count() == Approx(truth.count()).margin(2));
  CHECK(result.capacity.per_second < 400.0);
  CHECK(finding_of(report, "slowdown") != nullptr);
}

TEST_CASE("sustained finds nothing on a steady disk, and stops at its cap",
          "[lab][tuning][thorough]") {
  REQUIRE_LAB();
  const lab::Disk disk{"platter_cached"};
  CHECK(!report_of(run_on(disk.path(), {"--probe", "sustained", "--time", "6s"}))
             .probes.sustained->slowdown);
  const Report capped =
      report_of(run_on(disk.path(), {"--probe", "sustained", "--time", "1h", "--max-size", "8MB",
                                     "--max-write", "12MB"}));
  CHECK(capped.probes.sustained->reached_write_limit);
  // The writes that are under way at the cap still finish.
  CHECK(capped.probes.sustained->bytes_written < 13 * kMiB);
  // The run also checks the file system, within its scratch space.
  CHECK(capped.run->bytes_written < (12 + 8) * kMiB);
}

}  // namespace
}  // namespace walprobe::testing
