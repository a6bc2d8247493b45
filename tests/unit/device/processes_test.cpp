#include <fmt/format.h>

#include "device/open_files.hpp"
#include "device/processes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/made_up_system.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("processes are credited with their own I/O, and no more than the disk did", "[watch]") {
  const test::MadeUpSystem system;
  const auto add = [&](int pid, const char* name, std::uint64_t own_mib) {
    const std::string directory = fmt::format("/proc/{}/", pid);
    system.write(directory + "comm", name);
    system.write(directory + "cmdline", name);
    system.write(directory + "io", "read_bytes: 0\nwrite_bytes: 9000000000\n");
    system.write(fmt::format("{}task/{}/io", directory, pid),
                 fmt::format("read_bytes: 0\nwrite_bytes: {}\n", own_mib * kMiB));
  };
  const auto named = [&](device::Activity disk) {
    return describe(
        device::heaviest_processes(system, {}, device::read_process_totals(system), 1s, disk, 1s));
  };
  add(5, "bash", 0);
  for (int pid = 10; pid < 18; ++pid) add(pid, "postgres", 30);
  CHECK(named({.sectors_written = 60 * 2048UL}) == "postgres (8 processes, 60 MiB/s)");
  CHECK(named({.sectors_read = 60 * 2048UL}).empty());
  add(20, "postgres", 960);
  CHECK(named({.sectors_written = 60 * 2048UL}) == "postgres (pid 20, 48 MiB/s)");
}

TEST_CASE("a process whose files are all on other disks is not blamed", "[watch]") {
  test::MadeUpSystem system;
  system.add_device("pci/sda", "8:0", {});
  const std::string part = system.add_device("pci/sda/sda2", "8:2", {{"partition", "2"}});
  system.add_device("virtual/dm-0", "254:0", {}, {part});
  system.add_device("pci/sdb", "8:16", {});
  const Target target{.devices = {{.name = "sda", .leaf = true}}};
  const auto is_suspect = [&](std::uint64_t pid, std::initializer_list<int> mounts) {
    system.write(
        fmt::format("/proc/{}/mountinfo", pid),
        "1 0 8:16 / /backup rw - ext4 /dev/sdb rw\n2 0 254:0 / /home rw - xfs /dev/dm-0 rw\n"
        "3 0 0:40 / /pool rw - btrfs /dev/sdc rw\n4 0 0:5 / /dev rw - devtmpfs udev rw\n");
    for (int descriptor = 3; const int mount : mounts)
      system.write(fmt::format("/proc/{}/fdinfo/{}", pid, descriptor++),
                   fmt::format("pos:\t0\nmnt_id:\t{}\n", mount));
    return !device::without_other_disks(system, target, {}, {{pid, {pid, kMiB}}}).empty();
  };
  CHECK_FALSE(is_suspect(10, {1, 4, 99}));
  CHECK_FALSE(is_suspect(15, {4, 99}));
  CHECK(is_suspect(11, {1, 2}));
  CHECK(is_suspect(12, {1, 3}));
  CHECK_FALSE(is_suspect(13, {}));
  system.write("/proc/13/cmdline", "hidden");
  CHECK(is_suspect(13, {}));
  system.paths["/proc/14/fd/4"] = system.paths["/dev/sda"];
  CHECK(is_suspect(14, {1, 4}));
}

}  // namespace
}  // namespace walprobe::testing
