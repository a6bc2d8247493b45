// Reads, and the settings that follow from a disk's limits.
#include "tests/lab/real_server.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/read_curves.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("reads outlast a volume's burst, on a file system and on a raw device", "[lab][reads]") {
  REQUIRE_LAB();
  const bool is_raw = GENERATE(false, true);
  const lab::Disk disk{volume_of_iops(3000),
                       {.filesystem = is_raw ? lab::Filesystem::none : lab::Filesystem::ext4}};
  Arguments arguments{
      "--probe", "reads", "--time", "4s", "--pg-version", "15", "--max-read-latency", "500us"};
  if (is_raw) arguments.insert(arguments.end(), {"--erase", disk.path()});
  const Finished run = run_on(disk.path(), arguments);
  CHECK(run.status == 1);
  const Report report = report_of(run);
  const ReadsResult& reads = report.probes.reads.value();
  CHECK(reads.cache == ReadCache::no_sign);
  CHECK(reads.latency.p50.value().count() == Approx(1100).epsilon(0.4));
  CHECK(reads.depths.back().reads.per_second.value() == Approx(3000).epsilon(0.35));
  CHECK(reads.depths.back().sync_time > 2 * reads.depths.front().sync_time.value());
  CHECK(contains(changed_settings(report.recommendation.settings), "effective_io_concurrency") ==
        !is_raw);
}

TEST_CASE("reads that are too quick for the platter are put down to a cache", "[lab][reads]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd"};
  const Report report =
      report_of(run_on(disk.path(), {"--probe", "reads", "--time", "1s", "--rpm", "7200"}));
  CHECK(report.probes.reads.value().cache == ReadCache::answered);
  CHECK(report.recommendation.settings.empty());
}

TEST_CASE("with a workload, btrfs has whole segments tried", "[lab][reads]") {
  REQUIRE_LAB();
  const TempDirectory directory;
  write_file(directory / "w.json", R"({"commits_per_second": 100, "wal_bytes_per_second": 1e5})");
  const auto filesystem = GENERATE(lab::Filesystem::btrfs, lab::Filesystem::ext4);
  const lab::Disk disk{"instant", {.filesystem = filesystem}};
  const Finished plan = run_on(disk.path(), {"--workload", directory / "w.json", "--dry-run"});
  CHECK(contains(plan.out, "\"segments\"") == (filesystem == lab::Filesystem::btrfs));
  if (filesystem != lab::Filesystem::btrfs) return;
  const Report report = report_of(run_on(disk.path(), {"--probe", "segments", "--time", "3s"}));
  const std::vector<Trial>& trials = report.probes.segments.value().sweeps.at(0).trials;
  CHECK(describe(trials.at(1)) == "wal_init_zero = off, wal_recycle = off");
  // Each choice first fills one segment of 16 MiB.
  CHECK(report.run->bytes_written > 32 * kMiB);
  CHECK(trials.at(1).commits.per_second > 0);
}

}  // namespace
}  // namespace walprobe::testing
