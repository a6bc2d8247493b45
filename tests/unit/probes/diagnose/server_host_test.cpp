#include <fmt/format.h>

#include "device/inspect.hpp"
#include "probes/diagnose/server_host.hpp"
#include "reports/advice/diagnosis/evidence.hpp"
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

TEST_CASE("a slow mirror is slow, and each of its writes counts once", "[diagnose][watch]") {
  test::MadeUpSystem system;
  const test::Attributes unused{{"stat", "0 0 0 0 0 0 0 0 0 0 0"}};
  system.add_device(
      "virtual/md0", "9:0", {{"md/level", "raid1"}},
      {system.add_device("pci/sda", "8:0", unused), system.add_device("pci/sdb", "8:16", unused)});
  system.mount("/srv", "9:0", "ext4 /dev/md0 rw");
  const Target target = device::inspect("/srv", system);
  const int other_half = GENERATE(20, 1);
  FakeClock clock;
  probes::CounterSampler sampler(system, target, clock);
  // One write at a time, 40 a second.
  for (int writes = 40; writes <= 400; writes += 40) {
    for (const auto& [half, each] : {std::pair{"sda", 20}, {"sdb", other_half}})
      system.write(
          fmt::format("/sys/block/{}/stat", half),
          fmt::format("0 0 0 0 {0} 0 {1} {2} 0 {2} {2}", writes, 16 * writes, each * writes));
    clock.sleep_for(1s);
    sampler.look();
  }
  DeviceFigures figures = sampler.device_figures().value();
  advice::judge_device(figures, {});
  CHECK(figures.summary == "slow: a request takes 20 ms even with no queue");
  CHECK(figures.writes.value().per_second == Approx(40));
  CHECK(figures.traffic.bytes_per_second == Approx(40 * 8192));
}

}  // namespace
}  // namespace walprobe::testing
