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

TEST_CASE("the server's I/O is that of its own processes, and a mirror's writes count once",
          "[capture]") {
  test::MadeUpSystem system;
  const test::Attributes counters{{"stat", "10 0 0 0 100 0 0 0 0 0 0"}};
  system.add_device("virtual/md0", "9:0", {{"md/level", "raid1"}},
                    {system.add_device("pci/sda", "8:0", counters),
                     system.add_device("pci/sdb", "8:16", counters)});
  system.mount("/proc/900/cwd", "9:0", "ext4 /dev/md0 rw");
  system.paths["/proc/900/cwd/pg_wal"] = system.paths["/proc/900/cwd"];
  system.write("/proc/stat", "btime 1000\n");
  system.write("/proc/900/comm", "postgres\n");
  for (const auto& [pid, parent, bytes] :
       {std::tuple{800, 1, 1000}, {900, 800, 200}, {901, 800, 30}, {902, 1, 4}}) {
    system.write(
        fmt::format("/proc/{}/stat", pid),
        fmt::format("{} (a) b) S {} 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 5000 0", pid, parent));
    system.write(fmt::format("/proc/{}/io", pid),
                 fmt::format("read_bytes: {}\nwchar: {}\n", bytes, 2 * bytes));
  }
  FakeClock clock;
  ServerSample sample;
  probes::ServerHost(system, clock, {.backend_pid = 900, .backend_started = 1050s})
      .add_device_counts(sample);
  CHECK((sample.own_bytes_read == 1230 && sample.own_bytes_written == 2460));
  CHECK((sample.device_reads == 20 && sample.device_writes == 100));
}

}  // namespace
}  // namespace walprobe::testing
