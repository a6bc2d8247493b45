#include "device/limits.hpp"
#include "base/bytes.hpp"
#include "device/inspect.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/made_up_system.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the tightest of the cgroups' limits is found, in either version", "[capacity]") {
  test::MadeUpSystem system;
  system.add_device("pci/nvme0n1", "259:0", {});
  system.write("/proc/self/cgroup", "4:blkio:/old/db\n0::/outer/db\n");
  system.write(
      "/proc/self/mountinfo",
      "1 0 0:1 / /cg rw - cgroup2 none rw\n2 0 0:2 /old /blkio rw - cgroup none rw,blkio\n");
  system.write("/cg/outer/db/io.max", "8:0 wiops=5\n259:0 rbps=max wbps=max riops=max wiops=900\n");
  system.write("/cg/outer/io.max", "259:0 rbps=max wbps=max riops=max wiops=600\n");
  system.write("/cg/outer/cpu.max", "50000 100000\n");
  system.write("/cg/outer/db/cpu.max", "max 100000\n");
  system.write("/blkio/db/blkio.throttle.read_bps_device", "259:0 1048576\n");
  const auto limits = device::find_io_limits(system, {.devices = {{.name = "nvme0n1"}}});
  REQUIRE(limits.size() == 2);
  CHECK(std::tie(limits[0].cgroup, limits[0].kind, limits[0].per_second) ==
        std::tuple("/cg/outer", "wiops", 600));
  CHECK(std::tie(limits[1].kind, limits[1].per_second) == std::tuple("rbps", 1048576));
  CHECK(device::find_cpu_quota(system) == 0.5);
}

TEST_CASE("only an Amazon volume is asked for its statistics", "[capacity]") {
  test::MadeUpSystem system;
  std::string& page = system.answers["log nvme1n1"] = std::string(4096, '\0');
  const MutableBytes bytes = std::as_writable_bytes(std::span(page));
  store(bytes, std::uint32_t{0x3C23B510});
  store(bytes.subspan(56), std::array<std::uint64_t, 4>{1, 2, 3, 4});
  Target target{.devices = {{.name = "nvme1n1", .leaf = true, .model = "Another"}}};
  CHECK_FALSE(device::read_throttling(system, target));
  target.devices[0].model = "Amazon Elastic Block Store";
  CHECK(device::read_throttling(system, target).value().instance_operations == 3us);
}

}  // namespace

}  // namespace walprobe::testing
