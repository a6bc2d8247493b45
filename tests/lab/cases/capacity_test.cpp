#include "tests/lab/cgroup.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("capacity sizes a cap on operations, and says which of two disks has it",
          "[lab][capacity]") {
  REQUIRE_LAB();
  const lab::Disk wal{"ssd_protected"};
  const lab::Disk data{"network_600"};
  const CapacityResult result =
      report_of(run_on(wal.path(), {"--probe", "capacity", "--data-dir", data.path()}))
          .probes.capacity.value();
  CHECK(result.limited_by == Limit::iops);
  CHECK(result.limit_per_second.value() == Approx(600).epsilon(0.25));
  CHECK(result.gave_way == WhichDisk::data);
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

TEST_CASE("a run spends the time that is left on a limit that it could not yet judge",
          "[lab][capacity]") {
  REQUIRE_LAB();
  // In its own time, the idle row at this rate has too few samples for a p99.
  const lab::Disk disk{"network"};
  const Arguments arguments{"--probe", "cache,methods,load", "--time", "20s", "--rate",
                            "50",      "--policy",           "etcd"};
  // Time is left only if `methods` ends early, which one slow round on a busy host prevents.
  std::size_t rounds = 0;
  for (int attempt = 0; attempt < 4 && rounds <= 3; ++attempt)
    rounds = report_of(run_on(disk.path(), arguments))
                 .probes.load->results.front()
                 .achieved.rounds.size();
  CHECK(rounds > 3);
}

}  // namespace

}  // namespace walprobe::testing
