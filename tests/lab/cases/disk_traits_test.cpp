// Sector sizes, stalls and failing flushes, as `walprobe run` reports them.
#include <algorithm>

#include "tests/lab/require.hpp"
#include "tests/shims/shims.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the alignment of 512 and 4096-byte sectors is found", "[lab][alignment]") {
  REQUIRE_LAB();
  const auto filesystem = GENERATE(lab::Filesystem::ext4, lab::Filesystem::xfs);
  const std::uint32_t sector = GENERATE(512U, 4096U);
  const lab::Disk disk{"instant", {.filesystem = filesystem, .sector_bytes = sector}};
  const AlignmentResult found =
      report_of(run_on(disk.path(), {"--probe", "alignment"})).probes.alignment.value();
  CHECK(found.direct_io == DirectIo::supported);
  CHECK(found.enforced);
  CHECK(found.offset_bytes == sector);
  CHECK(found.memory_bytes.value_or(kMiB) <= sector);
}

TEST_CASE("btrfs takes misaligned writes, which confirms no alignment", "[lab][alignment]") {
  REQUIRE_LAB();
  const lab::Disk disk{"instant",
                       {.filesystem = lab::Filesystem::btrfs, .mount_options = "nodatacow"}};
  const AlignmentResult found =
      report_of(run_on(disk.path(), {"--probe", "alignment"})).probes.alignment.value();
  CHECK(found.direct_io == DirectIo::supported);
  CHECK_FALSE(found.enforced);
  CHECK(found.offset_bytes == 4096U);
}

TEST_CASE("ext4 with data=journal buffers O_DIRECT, so its flush cannot be timed",
          "[lab][alignment]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd", {.mount_options = "data=journal"}};
  const Report report =
      report_of(run_on(disk.path(), {"--probe", "alignment,cache", "--time", "1s"}));
  CHECK(report.probes.alignment->direct_io == DirectIo::buffered);
  CHECK(finding_of(report, "direct_io_buffered") != nullptr);
  CHECK(name(report.probes.cache->behaviour) == "unknown");
  CHECK(name(report.durability.verdict) == "unverified");
}

TEST_CASE("O_DIRECT that statx promises and nothing honours is found by its pages",
          "[lab][alignment]") {
  REQUIRE_LAB();
  const lab::Disk disk{"instant"};
  const Report report =
      report_of(run_on(disk.path(), {"--probe", "alignment"}, with_shim("drop_direct")));
  CHECK(report.probes.alignment->direct_io == DirectIo::buffered);
  CHECK(contains(report.probes.alignment->evidence.value_or(""), "page cache"));
}

TEST_CASE("the load probe shows a stall at its true size", "[lab][load][thorough]") {
  REQUIRE_LAB();
  constexpr auto kStall = 400ms;
  lab::Model model = lab::preset("stalling");
  model.stall = kStall;
  model.stall_period = 1200ms;
  const lab::Disk disk{model};
  const Report report =
      report_of(run_on(disk.path(), {"--probe", "load", "--time", "12s", "--max-size", "128MB"}));
  const LoadRow& idle = report.probes.load.value().results.at(0);
  REQUIRE(idle.load == Load::idle);
  REQUIRE(idle.duration > model.stall_period + kStall);
  for (const Latency* latency : {&idle.latency, &idle.sync_latency}) {
    CHECK(Seconds(latency->max.value()) / kStall == Approx(1.1).margin(0.3));
  }
  // A third of the commits fall due during a stall, though only a few are in flight when it starts.
  CHECK(Seconds(idle.latency.p90.value()) / kStall == Approx(0.7).margin(0.35));
  CHECK(finding_of(report, "commit_stall") != nullptr);
}

TEST_CASE("a flush that fails ends the run, with no method and no good verdict", "[lab][faults]") {
  REQUIRE_LAB();
  const auto filesystem =
      GENERATE(lab::Filesystem::ext4, lab::Filesystem::xfs, lab::Filesystem::btrfs);
  lab::Model model = lab::preset("failing");
  model.good_flushes = 60;
  const lab::Disk disk{model, {.filesystem = filesystem}};
  const Finished finished = run_on(disk.path(), {"--probe", "cache,methods"});
  CAPTURE(lab::name(filesystem), finished.err);
  const Report report = report_of(finished);
  CHECK(finished.status == 3);
  CHECK_FALSE(report.complete);
  CHECK_FALSE(report.recommendation.wal_sync_method);
  CHECK(name(report.durability.verdict) == "unverified");
  const Finding* failure = finding_of(report, "run_failed");
  REQUIRE(failure != nullptr);
  CHECK(contains(failure->message, "sync"));
  CHECK(contains(failure->message, disk.path().string()));
}

}  // namespace
}  // namespace walprobe::testing
