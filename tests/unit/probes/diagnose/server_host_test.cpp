#include <fmt/format.h>

#include "probes/diagnose/server_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/made_up_system.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a server is on this host only if its backend is, even in a container", "[diagnose]") {
  test::MadeUpSystem system;
  system.add_device("pci/sda", "8:0", {{"stat", "0 0 0 0 0 0 0 0 0 0 0"}});
  system.mount("/proc/900/cwd", "8:0", "ext4 /dev/sda rw");
  system.paths["/proc/900/cwd/pg_wal"] = system.paths["/proc/900/cwd"];
  system.write("/proc/stat", "btime 1000\n");
  system.write("/proc/900/comm", "postgres\n");
  system.write("/proc/900/status", "NSpid:\t900\t44\n");
  system.write("/proc/900/stat", "900 (postgres) S 1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 5000 0");
  FakeClock clock;
  const auto devices = [&](std::uint64_t pid, Seconds started) {
    return probes::ServerHost(system, clock, {.backend_pid = pid, .backend_started = started})
        .devices();
  };
  CHECK(devices(44, 1050s).at(0).holds == std::vector<std::string>{"data", "wal"});
  CHECK(devices(44, 2050s).empty());
  CHECK(devices(900, 1050s).empty());
}

}  // namespace
}  // namespace walprobe::testing
