#include "tests/lab/cgroup.hpp"
#include "tests/lab/real_server.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("capacity sizes a cap on operations, and says which of two disks has it",
          "[lab][capacity]") {
  REQUIRE_LAB();
  const lab::Disk wal{"ssd_protected"};
  const lab::Disk data{"network_600"};
  // The checkpoint's deadline is what binds here, so the target can be one that no busy host
  // misses.
  const Arguments flags{"--probe", "capacity", "--data-dir", data.path(), "--target-p99", "400ms"};
  const CapacityResult result = report_of(run_on(wal.path(), flags)).probes.capacity.value();
  CAPTURE(describe_capacity(result));
  CHECK(result.limited_by == LimitedBy::iops);
  CHECK(result.limit_per_second.value() == Approx(600).epsilon(0.25));
  CHECK(result.limiting_disk == WhichDisk::data);
  CHECK(result.commits_per_second.value() == Approx(600).epsilon(0.5));
}

TEST_CASE("a cgroup's cap is found in any run", "[lab][capacity]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd"};
  const lab::WriteCap cap(disk, 2000);
  if (!cap.works) return skip_test("no cgroup controller for I/O");
  const Report report = report_of(run_on(disk.path(), {"--probe", "alignment"}, cap.prefix()));
  CHECK(report.target.io_limits.at(0).per_second == 2000);
  CHECK(finding_of(report, "io_limit") != nullptr);
}

TEST_CASE("a real server holds well under its capacity, and fails well over it",
          "[lab][capacity][server][thorough]") {
  REQUIRE_LAB();
  // The WAL forces a checkpoint every few seconds, which no timeout may do.
  RealServer server({.rate = 200,
                     .scale = 10,
                     .shared_buffers_bytes = 32 * kMiB,
                     .max_wal_bytes = 64 * kMiB,
                     .disk_bytes = kGiB},
                    6s);
  server.capture();
  const lab::Model disk = volume_of_iops(600);
  const CapacityResult result =
      server.run(disk, {"--probe", "capacity", "--time", "14s", "--target-p99", "100ms"})
          .probes.capacity.value();
  CAPTURE(describe_capacity(result));
  CHECK(server.try_load(disk, 0.6 * result.headroom.value()).percentile(0.99).value() <
        result.target_p99);
  CHECK(server.try_load(disk, 2.5 * result.headroom.value()).percentile(0.99).value() >
        result.target_p99);
}

}  // namespace

}  // namespace walprobe::testing
