#include <cmath>

#include "base/bytes.hpp"
#include "os/files/wear.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/probe_rig.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

// Direct writes, writeback and flushes each take a token. There are a second's worth to begin with.
class TokenBucket {
 public:
  explicit TokenBucket(double per_second) : each_(to_nanos(1s / per_second)) {}
  Nanos cost(const DiskCall& call, Nanos now) {
    const bool waits = is_flush(call) || (is_write(call) && call.mode.direct);
    if (!waits && call.name != "sync_file_range") return 0ns;
    const std::lock_guard lock(mutex_);
    spent_until_ = std::max(spent_until_, now - 1s) + each_;
    return waits ? std::max(spent_until_ - now, 0ns) + 2ms : 0ns;
  }

 private:
  Nanos each_;
  Nanos spent_until_{};
  std::mutex mutex_;
};

TEST_CASE("capacity finds a cap on operations past its burst, and the rate that fits under it",
          "[probes][capacity]") {
  TokenBucket bucket(300);
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig(
      [&](const DiskCall& call) { return bucket.cost(call, clock->now()); });
  clock = &rig.clock;
  rig.space_bytes = 32 * kMiB;
  const CapacityResult& result = rig.run(&Probes::capacity, 12s);
  CHECK(result.limited_by == LimitedBy::iops);
  CHECK(result.limit_per_second.value() == Approx(300).epsilon(0.05));
  // Each commit costs a flush, and a page that is written in nine tenths of the time.
  CHECK(result.commits_per_second.value() == Approx(300 / (1 + 1 / 0.9)).epsilon(0.2));
  CHECK_FALSE(result.at_least);
  CHECK(rig.report.run->stalls.empty());
}

TEST_CASE("where two syncs take longer than the target, no rate meets it", "[probes][capacity]") {
  ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
    return is_flush(call) || call.mode.direct ? 15ms : 0ms;
  });
  rig.space_bytes = 32 * kMiB;
  const CapacityResult& result = rig.run(&Probes::capacity, 6s);
  CHECK_FALSE(result.commits_per_second);
  CHECK(result.limited_by == LimitedBy::sync_latency);
  CHECK(contains(formats::render(rig.report, formats::Format::text),
                 "no rate keeps the p99 under 20 ms; at 70 commits/s"));
  CHECK(advice::check(rig.report, {.min_capacity = 1}).limits.at(1).status == LimitStatus::missed);
}

// For 40 ms of every 200, until `quiet_from`, nothing wakes.
class StarvedClock final : public os::Clock {
 public:
  Nanos now() override { return clock_.now(); }
  void sleep_until(Nanos time) override {
    clock_.sleep_until(time < quiet_from.load() ? std::max<Nanos>(time, time - time % 200ms + 40ms)
                                                : time);
  }
  Nanos wall_time_at(Nanos moment) override { return moment; }

  std::atomic<Nanos> quiet_from = Nanos::max();

 private:
  SimulatedClock clock_;
};

Nanos quick_disk(const DiskCall& call) { return is_flush(call) || call.mode.direct ? 1ms : 0ms; }

TEST_CASE("a host that starves every step gives the disk no verdict", "[probes][capacity]") {
  ProbeRig<StarvedClock> rig(quick_disk);
  rig.space_bytes = 32 * kMiB;
  rig.report.run->workload =
      WorkloadFile{{.peak = {.commits = 200, .wal_bytes = 100'000}, .clients = 16}};
  const CapacityResult& result = rig.run(&Probes::capacity, GENERATE(6s, 40s));
  CHECK(result.limited_by == LimitedBy::cpu);
  CHECK(result.enough != Enough::no);
  CHECK_FALSE(result.headroom);
  CHECK(contains(formats::render(rig.report, formats::Format::text), "the host was too busy"));
  CHECK(advice::check(rig.report, {.min_capacity = 1}).limits.at(1).status ==
        LimitStatus::unproven);
}

TEST_CASE("a step that the host starved is run again", "[probes][capacity]") {
  std::function<void()> on_commit;
  ProbeRig<StarvedClock> rig([&](const DiskCall& call) {
    if (call.name == "fdatasync" && call.file.starts_with("0")) on_commit();
    return quick_disk(call);
  });
  rig.clock.quiet_from = 0s;
  std::atomic<int> commits = 0;
  on_commit = [&] {
    if (++commits == 100) rig.clock.quiet_from = rig.clock.now() + 700ms;
  };
  rig.space_bytes = 32 * kMiB;
  rig.report.run->workload =
      WorkloadFile{{.peak = {.commits = 300, .wal_bytes = 100'000}, .clients = 16}};
  const CapacityResult& result = rig.run(&Probes::capacity, 6s);
  CHECK(result.steps.at(0).offered_per_second == 300);
  CHECK(result.steps.at(0).met);
}

TEST_CASE("a platter that seeks for the checkpoint's pages has not stalled", "[probes][capacity]") {
  constexpr int kCachedPages = 32;
  std::atomic<int> hinted = 0;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (call.name == "sync_file_range") ++hinted;
    return is_flush(call) ? 8ms + 5ms * std::min(hinted.exchange(0), kCachedPages)
                          : call.mode.direct * 3ms;
  });
  rig.space_bytes = 32 * kMiB;
  const CapacityResult& result = rig.run(&Probes::capacity, 12s);
  REQUIRE(Seconds(result.steps.back().longest_sync.value()).count() > 0.1);
  CHECK(result.limited_by == LimitedBy::sync_latency);
  CHECK(rig.report.run->stalls.empty());
}

TEST_CASE("on a disk with no limit, the ceiling tests and the steps share the write limit",
          "[probes][capacity]") {
  // One slow sync spoils the first step, so that the search needs many more.
  std::atomic<unsigned> syncs = 0;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (is_flush(call) && ++syncs == 500) return 60ms;
    return is_flush(call) || call.mode.direct ? 20us : 0us;
  });
  rig.space_bytes = 32 * kMiB;
  rig.write_limit_bytes = 192 * kMiB;
  const std::uint64_t before = os::bytes_written();
  CHECK(rig.run(&Probes::capacity, 60s).commits_per_second);
  // Filling the tables does not count against the write limit.
  CHECK(os::bytes_written() - before <= rig.write_limit_bytes + rig.space_bytes * 2 / 3);
}

TEST_CASE("a disk that freezes during capacity has stalled, whatever was being done",
          "[probes][capacity]") {
  // The freeze falls in the ceiling tests, in creating the files, or in a step.
  const Nanos frozen_at = 1s + GENERATE(700ms, 1700ms, 2200ms, 2600ms, 3500ms, 5200ms);
  TokenBucket bucket(300);
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) {
    const Nanos now = clock->now();
    const bool frozen =
        (is_flush(call) || call.mode.direct) && now >= frozen_at && now < frozen_at + 3s;
    return bucket.cost(call, now) + (frozen ? frozen_at + 3s - now : 0s);
  });
  clock = &rig.clock;
  rig.space_bytes = 16 * kMiB;
  rig.run(&Probes::capacity, 8s);
  CHECK(advice::check(rig.report, {.max_stall = 1s}).limits.at(1).status == LimitStatus::missed);
}

TEST_CASE("a search that runs out of time says so, and measures no limit", "[probes][capacity]") {
  // The disk is fast while its ceilings are measured, and then every step misses.
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (!is_flush(call) && !call.mode.direct) return 0ms;
    return call.file.starts_with("0") && call.name == "fdatasync" ? 30ms : 2ms;
  });
  rig.space_bytes = 16 * kMiB;
  const CapacityResult& result = rig.run(&Probes::capacity, 1500ms);
  REQUIRE(result.out_of_time);
  const std::string text = formats::render(rig.report, formats::Format::text);
  CHECK((contains(text, "time ran out") && !contains(text, "no rate keeps")));
  CHECK(advice::check(rig.report, {.min_capacity = 100}).limits.at(1).status ==
        LimitStatus::unproven);
}

TEST_CASE("a load of reads gets an answer as a multiple of itself, from a long step",
          "[probes][capacity]") {
  TokenBucket bucket(100);
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig([&](DiskCall call) {
    if (call.name == "pread" && call.file.starts_with("relation")) call.name = "fsync";
    return bucket.cost(call, clock->now());
  });
  clock = &rig.clock;
  rig.space_bytes = 32 * kMiB;
  rig.report.run->workload =
      WorkloadFile{{.peak = {.commits = 1, .wal_bytes = 500, .page_reads = 30}, .clients = 1}};
  const CapacityResult& result = rig.run(&Probes::capacity, 100s);
  // The test runs ten commits a second, to have enough for a p99.
  CHECK(result.headroom.value() == Approx(90.0 / 30).epsilon(0.3));
  CHECK((result.confirmed && bounding_step(result)->is_long && result.enough == Enough::yes));
  CHECK(result.split.value().reads > 0.75);
}

TEST_CASE("a sync that leaves no room for a row lock gets no yes", "[probes][capacity]") {
  ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
    return is_flush(call) ? 6ms : call.mode.direct ? 1ms : 0ms;
  });
  rig.space_bytes = 32 * kMiB;
  rig.report.run->workload =
      WorkloadFile{{.peak = {.commits = 20, .wal_bytes = 10'000}, .clients = 2}};
  const CapacityResult& result = rig.run(&Probes::capacity, 6s);
  CHECK(result.commits_per_second.value() >= 20);
  CHECK(result.ci95.value()[0] < 1);
  CHECK(rig.raised("locks_would_miss"));
}

TEST_CASE("a yes that depends on the changes says so, and one that does not is shown to hold",
          "[probes][capacity]") {
  // The disk syncs a new segment at 10 MB a second, or in no time.
  const bool segments_are_slow = GENERATE(true, false);
  std::atomic<std::uint64_t> unsynced = 0;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    const bool is_new_segment = segments_are_slow && call.file.starts_with("xlogtemp");
    if (is_new_segment && is_write(call)) unsynced += call.bytes;
    if (is_new_segment && is_flush(call)) return 100ns * unsynced.exchange(0);
    return is_flush(call) || call.mode.direct ? 2ms : 0ms;
  });
  rig.space_bytes = 128 * kMiB;
  rig.report.run->workload =
      WorkloadFile{{.peak = {.commits = 20, .wal_bytes = 500'000, .page_writes = 0}, .clients = 1}};
  const CapacityResult& result = rig.run(&Probes::capacity, 190s);
  REQUIRE(result.enough == Enough::yes);
  CHECK(result.changes.at(0).name == "min_wal_size");
  CHECK(contains(formats::render(rig.report, formats::Format::sql), "To make them in advance"));
  CHECK(result.unchanged.value().met != segments_are_slow);
  CHECK(contains(formats::render(rig.report, formats::Format::summary),
                 "Yes, with the changes below") == segments_are_slow);
  CHECK(contains(advice::check(rig.report, {.min_headroom = 1}).limits.at(1).note,
                 "with the advised settings") == segments_are_slow);
  CHECK(contains(advice::check(rig.report, {.min_headroom = 2}).limits.at(1).note,
                 "with the advised settings"));
}

}  // namespace

}  // namespace walprobe::testing
