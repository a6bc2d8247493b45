#include "device/mounts.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/made_up_system.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  static test::MadeUpSystem system;
  system.write("/proc/self/mountinfo", std::string(input));
  for (const auto id : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(31)}) {
    auto filesystem =
        device::find_mount(system, "/srv/pg wal", {.device_number = "8:1", .mount_id = id});
    if (filesystem) device::complete_filesystem(system, "/srv/pg wal", "sda1", *filesystem);
  }
  system.answers["zpool list -vHPL tank"] = input;
  device::zfs_members(system, {.type = "zfs", .source = "tank/pg"});
}

}  // namespace walprobe
