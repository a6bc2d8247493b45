#include <fmt/format.h>

#include <cerrno>

#include "probes/watch/watch.hpp"
#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/formats/render.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/made_up_system.hpp"
#include "tests/support/probe_rig.hpp"

namespace walprobe::testing {
namespace {

struct WatchRig {
  // `sync_time` is given the time since the watch began.
  explicit WatchRig(const std::function<Nanos(Nanos)>& sync_time) {
    disk.before_call = [this, sync_time](const DiskCall& call) {
      if (is_write(call)) written += call.bytes;
      if (call.name == "fdatasync") clock.sleep_for(sync_time(clock.now() - began));
    };
  }
  Report report() const {
    Report report{.run = RunRecord{}, .probes = {.watch = watch.result()}};
    advice::judge_report(report);
    return report;
  }

  FakeClock clock;
  Nanos began = clock.now();
  FakeDisk disk;
  std::uint64_t written = 0;
  device::System system{"/nonexistent"};
  Target target;
  probes::Watch watch{system, target, clock, 100ms, advice::explain};
};

TEST_CASE("a watch catches each stall of half a second, times it, and finds its period",
          "[watch]") {
  WatchRig rig([](Nanos at) { return at % 1min >= 59500ms ? 1min - at % 1min : Nanos(1ms); });
  rig.watch.commit_until(rig.disk, rig.began + 10min + 1s);
  const Report report = rig.report();
  const WatchResult& watch = *report.probes.watch;
  REQUIRE(watch.stalls.size() == 10);
  for (const WatchedStall& stall : watch.stalls)
    CHECK(Seconds(stall.duration).count() == Approx(0.36).margin(0.141));
  CHECK(watch.period.value().count() == Approx(60).margin(0.1));
  CHECK(rig.written / 601 < 36'000);
  CHECK_FALSE(advice::check(report, {.max_stall = 200ms}).passed);
  CHECK(advice::check(report, {.max_stall = 1s, .max_sync_p99 = 10ms}).passed);
  CHECK(advice::check(report, advice::default_policy()).passed);
  CHECK(contains(formats::render(report, formats::Format::html), "each dot is a stall"));
  CHECK(contains(formats::render(report, formats::Format::text),
                 "every " + format_duration(*watch.period)));
}

TEST_CASE("a watch slows down on a slow disk that may have other users", "[watch]") {
  WatchRig rig([](Nanos) { return 12ms; });
  rig.watch.commit_until(rig.disk, rig.began + 1min);
  CHECK(Seconds(rig.watch.result().interval.value()).count() == Approx(1).epsilon(0.1));
}

TEST_CASE("commits that are slow throughout are a finding, and no mere stalls", "[watch]") {
  WatchRig rig([](Nanos) { return 154ms; });
  rig.watch.commit_until(rig.disk, rig.began + 4s);
  const Report report = rig.report();
  CHECK(report.probes.watch->health == DiskHealth::slow);
  CHECK(contains(report.probes.watch->answer, "a commit takes 154 ms"));
  CHECK(finding_of(report, "slow_disk") != nullptr);
}

// A passive watch of a device whose counters follow the time, in milliseconds. One process is to be
// seen, which reads `bytes_a_milli`.
Report listen_to(const std::function<std::string(std::int64_t)>& counters, Nanos time,
                 std::int64_t bytes_a_milli = 0) {
  struct Ticking : os::Clock {
    Nanos now() override { return time; }
    void sleep_until(Nanos until) override {
      time = until;
      tick();
    }
    Nanos time = 1s;
    std::function<void()> tick;
  } clock;
  test::MadeUpSystem system;
  const std::string disk = system.add_device("pci/sda", "8:0", {{"stat", counters(0)}});
  const Nanos began = clock.now();
  for (const char* file : {"/proc/7/comm", "/proc/7/cmdline"}) system.write(file, "tar");
  clock.tick = [&] {
    const std::int64_t ms = (clock.now() - began) / 1ms;
    system.write(disk + "/stat", counters(ms));
    if (bytes_a_milli > 0)
      system.write("/proc/7/task/7/io", fmt::format("read_bytes: {}\n", ms * bytes_a_milli));
  };
  const Target target{.devices = {{.name = "sda", .leaf = true}}};
  probes::Watch watch(system, target, clock, 100ms, advice::explain);
  watch.listen_until(began + time);
  Report report{.run = RunRecord{.duration = time}, .probes = {.watch = watch.result()}};
  advice::judge_report(report);
  return report;
}

TEST_CASE("a passive watch tells of a disk that is always busy with reads", "[watch]") {
  const Report report = listen_to(
      [](std::int64_t ms) {
        const std::int64_t reads = ms * 766 / 1000;
        return fmt::format("{} 0 {} {} 0 0 0 0 10 {} 0", reads, 16 * reads, 13 * reads, ms);
      },
      130s);
  CHECK(contains(finding_of(report, "slow_disk")->message, "stuck at 766 IOPS"));
  const std::string screen = formats::render(report, formats::Format::summary);
  CHECK(contains(screen, "766 a second, 13 ms each"));
  CHECK(report.probes.watch->device->windows.size() == 65);
}

TEST_CASE("a bystander is not named for I/O that cannot be traced", "[watch]") {
  const auto named = [](std::int64_t bytes_a_milli) {
    const auto reading = [](std::int64_t ms) {
      return fmt::format("{0} 0 {1} {2} 0 0 0 0 10 {0} 0", ms, 16 * ms, 13 * ms);
    };
    return listen_to(reading, 10s, bytes_a_milli).probes.watch->device->processes.size();
  };
  CHECK(named(8000) == 1);
  CHECK(named(80) == 0);
}

TEST_CASE("a disk that is busy with discards is not dead", "[watch]") {
  const Report report = listen_to(
      [](std::int64_t ms) {
        const std::int64_t trimming = std::min<std::int64_t>(ms, 1000);
        const std::int64_t writes = ms < 1000 ? 0 : 1;
        return fmt::format("0 0 0 0 {0} 0 {0} {1} {2} {3} 0 {4} 0 9 {3} 0 0", writes, 1000 * writes,
                           2 - 2 * writes, trimming, trimming / 10);
      },
      2s);
  const WatchedStall& stall = report.probes.watch->stalls.at(0);
  CHECK(stall.evidence.stuck == 0us);
  CHECK(contains(stall.explanation, "fstrim"));
}

TEST_CASE("a pause is told, and is not counted against the disk", "[watch]") {
  FakeClock* clock = nullptr;
  WatchRig rig([&](Nanos at) {
    if (at > 5s && clock->paused() == 0ns) clock->pause_for(2s);
    return 1ms;
  });
  clock = &rig.clock;
  rig.watch.commit_until(rig.disk, rig.began + 10s);
  CHECK(rig.watch.result().stalls.at(0).cause == StallCause::paused);
  CHECK(advice::check(rig.report(), {.max_stall = 10ms}).passed);
}

TEST_CASE("a full disk loses nothing that a watch has seen", "[watch]") {
  WatchRig rig([](Nanos at) -> Nanos {
    if (at > 20s) throw IoError(ENOSPC, "fdatasync", "wal");
    return at > 5s && at < 6s ? 1s : 1ms;
  });
  CHECK_THROWS_AS(rig.watch.commit_until(rig.disk, Nanos::max()), IoError);
  CHECK(rig.watch.result().stalls.size() == 1);
  CHECK_FALSE(rig.watch.result().blocked);
}

TEST_CASE("a week of stalls makes a small report with the worst, whatever the wall clock did",
          "[watch]") {
  probes::WatchRecord record;
  Random random(3);
  for (Nanos at = 5min; at < 7 * 24h; at += 5min) {
    const Nanos length = at == 50min ? 9s : to_nanos(1s * (0.2 + random.fraction()));
    record.add_commit(at, length);
    record.add_stall(
        {os::utc_timestamp(at < 24h ? at + 1000h : at), at, length, {}, StallCause::device});
  }
  const WatchResult week = record.result(250ms);
  CHECK(week.stall_count() == 2015);
  CHECK(week.stalls.size() == 100);
  CHECK(std::ranges::count(week.stalls, Micros(9s), &WatchedStall::duration) == 1);
  CHECK(std::ranges::is_sorted(week.stalls, {}, &WatchedStall::at));
  CHECK(week.period.value().count() == Approx(300));
  CHECK(report_json({.probes = {.watch = week}}).size() < 100 * kKiB);
}

TEST_CASE("a thread that keeps waking through a long wait was not paused", "[watch]") {
  // As the real clock does, when a quota holds back only the thread that looks for pauses.
  struct Unwatched : os::Clock {
    Nanos now() override { return time; }
    void sleep_until(Nanos until) override { time = until; }
    Nanos paused() override {
      if (const Nanos gap = time - std::exchange(looked, time); gap >= 100ms) lost += gap;
      return lost;
    }
    Nanos time{};
    Nanos looked{};
    Nanos lost{};
  } clock;
  clock.wait_until(1s);
  CHECK(clock.paused() == 0s);
}

TEST_CASE("a pause in the middle of a reading shows together with its cause", "[watch]") {
  struct Robbed : os::Clock {
    Nanos now() override { return 1s; }
    void sleep_until(Nanos /*time*/) override {}
    // The hypervisor takes a second just after the first look.
    Nanos paused() override {
      system.write("/proc/stat", "cpu 0 0 0 0 0 0 0 100\ncpu0 0 0 0 0 0 0 0 100\n");
      return std::exchange(lost, 1s);
    }
    test::MadeUpSystem system;
    Nanos lost{};
  } clock;
  clock.system.write("/proc/stat", "cpu 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0\n");
  const Target target;
  const auto moment = probes::CounterSampler(clock.system, target, clock).moment();
  CHECK(moment.waits.stolen == 1s);
  CHECK(moment.paused == 1s);
}

}  // namespace

}  // namespace walprobe::testing
