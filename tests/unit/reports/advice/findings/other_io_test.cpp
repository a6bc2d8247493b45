#include <fmt/format.h>

#include "device/activity.hpp"
#include "probes/device_use.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/made_up_system.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a device's times may wrap, but counters that start again add nothing", "[watch]") {
  const device::Activity before{.writes = 900, .write_time = 4'294'967'290ms};
  CHECK(device::activity_between({before}, {{.writes = 901, .write_time = 4ms}}).write_time ==
        10ms);
  CHECK(device::activity_between({before}, {{.writes = 1, .write_time = 4ms}}).write_time == 0ms);
}

TEST_CASE("bytes that our own writes and their journal cannot explain are others'", "[other_io]") {
  const auto [filesystem, mib, others] = GENERATE(table<std::string, std::uint64_t, bool>(
      {{"ext4", 60, false}, {"ext4", 400, true}, {"btrfs", 400, false}}));
  test::MadeUpSystem system;
  const std::string disk = system.add_device("pci/sda", "8:0", {{"stat", "0 0 0 0 0 0 0 0 0 0 0"}});
  system.write("/proc/self/io", "wchar: 0\nsyscw: 0\nread_bytes: 0\n");
  FakeClock clock;
  probes::DeviceUseMeter meter(
      system, {.filesystem = {filesystem}, .devices = {{.name = "sda", .leaf = true}}}, clock, 30s);
  clock.sleep_for(1s);
  system.write("/proc/self/io", "wchar: 8192000\nsyscw: 1000\nread_bytes: 0\n");
  system.write(disk + "/stat", fmt::format("0 0 0 0 5000 0 {} 900 0 900 900", mib * 2048));
  for (const auto& [file, text] :
       test::Attributes{{"task/77/io", "read_bytes: 0\nwrite_bytes: 300000000\n"},
                        {"comm", "tar\n"},
                        {"cmdline", "tar"}})
    system.write("/proc/77/" + file, text);
  Report report{.run = RunRecord{.device_use = {meter.after_probe("load").value()}}};
  advice::judge_report(report);
  const Finding* finding = finding_of(report, "other_io");
  REQUIRE((finding != nullptr) == others);
  if (others) CHECK(contains(finding->message, "tar (pid 77"));
}

TEST_CASE("beside others' I/O nothing is called idle, and every figure that it touched says so",
          "[other_io]") {
  const DiskTraffic busy{800, 5e7, 0.99};
  Report report = sample_report();
  report.probes.load->results[0].latency.max = 400ms;
  report.run->device_use = {{"methods", {}, {}}, {"sizes", {}, busy}, {"load", busy, {}}};
  advice::judge_report(report);
  CHECK(finding_of(report, "other_io") == nullptr);

  report.run->device_use.back().after = busy;
  advice::judge_report(report);
  CHECK(report.run->other_io.value().probes == std::vector<std::string>{"sizes", "load"});
  CHECK(contains(finding_of(report, "other_io")->message, "99% busy"));
  const std::string text = formats::render(report, formats::Format::text);
  CHECK_FALSE(
      (contains(text, "idle") || contains(text, "failing drive") || contains(text, "faster disk")));
  CHECK(contains(advice::check(report, {.max_sync_p99 = 1s}).limits.at(1).note, "other_io"));
  for (const FigureChange& figure : advice::compare(sample_report(), report).figures)
    CHECK(figure.other_io == (figure.probe == "sizes" || figure.probe == "load"));
}

}  // namespace

}  // namespace walprobe::testing
