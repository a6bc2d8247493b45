// Each probe on a disk in memory, against what the test made true of it.
#include "reports/advice/gate/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/probe_rig.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

void refuse_misaligned(const DiskCall& call, std::uint64_t bytes) {
  if (is_write(call) && call.mode.direct && (call.offset | call.bytes) % bytes != 0)
    throw IoError(EINVAL, call.name, call.file);
}

TEST_CASE("methods finds each method's rate, and the one that is quicker", "[probes]") {
  ProbeRig<FakeClock> rig([](const DiskCall& call) {
    return is_sync_call(call) ? 1950us : is_synced_write(call) ? 950us : 0us;
  });
  rig.options().commit_bytes = {512};
  const MethodsResult& result = rig.run(&Probes::methods, 2s);
  CHECK(*result.results[0].commits.per_second == Approx(500).epsilon(0.001));
  CHECK(*result.results[1].commits.per_second == Approx(1000).epsilon(0.001));
  CHECK(rig.report.recommendation.wal_sync_method == SyncMethod::open_datasync);
  CHECK(rig.clock.now() < 1s + 1.5s);  // The answer was clear early.
}

TEST_CASE("a stall under a method that is not in use is found, timed and fails the check",
          "[probes]") {
  int syncs = 0;
  std::string last_call;
  ProbeRig<FakeClock> rig([&](const DiskCall& call) -> Nanos {
    const bool commits = std::exchange(last_call, call.name) == "pwrite";
    if (commits && call.name == "fsync" && ++syncs == 20) return 3s;
    return is_flush(call) ? 1ms : 0ms;
  });
  rig.run(&Probes::methods, 6s);
  REQUIRE(rig.report.run->stalls.size() == 1);
  CHECK(rig.report.run->stalls[0].duration == 3s);
  CHECK(rig.report.run->stalls[0].started_at == "1970-01-01T00:00:01Z");
  CHECK(rig.raised("commit_stall"));
  CHECK(advice::check(rig.report, {.max_stall = 1s}).limits.at(1).status == LimitStatus::missed);
}

TEST_CASE("a probe with no time for a turn fails", "[probes]") {
  ProbeRig<FakeClock> rig(
      [](const DiskCall& call) { return is_write(call) ? Nanos(call.bytes * 333) : 0ns; });
  SECTION("the disk is too slow to get ready") {
    rig.report.run->settings.wal_segment_bytes = 16 * kMiB;
  }
  SECTION("the commits are too large") { rig.options().commit_bytes = {16 * kMiB}; }
  rig.space_bytes = 48 * kMiB;
  CHECK_THROWS_AS(rig.run(&Probes::methods, 2s), OverBudget);
}

TEST_CASE("sizes finds that each synchronous write pays for a flush", "[probes]") {
  ProbeRig<FakeClock> rig([](const DiskCall& call) {
    refuse_misaligned(call, 4096);
    return is_flush(call) ? 1ms : 0ms;
  });
  for (const SizeRow& row : rig.run(&Probes::sizes, 3s).results) {
    CHECK(row.outcome.ok() == (!row.direct || row.write_bytes >= 4096));
    if (row.outcome.ok())
      CHECK(*row.operations.per_second ==
            Approx(syncs_by_flag(row.method) ? 1000.0 / row.writes : 1000));
  }
}

TEST_CASE("alignment finds the sector size", "[probes]") {
  ProbeRig<FakeClock> rig([](const DiskCall& call) {
    refuse_misaligned(call, 4096);
    return 0ns;
  });
  CHECK(rig.run(&Probes::alignment, 1s).offset_bytes == 4096U);
}

TEST_CASE("cache tells a flush that does work from one that is free, or only waits", "[probes]") {
  const auto [fixed, if_dirty, behaviour] =
      GENERATE(table<Nanos, Nanos, CacheBehaviour>({{0us, 2ms, CacheBehaviour::flushed},
                                                    {450us, 2ms, CacheBehaviour::flushed},
                                                    {20us, 0us, CacheBehaviour::absorbing},
                                                    {2ms, 0us, CacheBehaviour::unknown}}));
  std::uint64_t dirty = 0;
  ProbeRig<FakeClock> rig(
      [&dirty, fixed = fixed, if_dirty = if_dirty](const DiskCall& call) -> Nanos {
        refuse_misaligned(call, 512);
        if (is_write(call)) dirty += call.bytes;
        if (!is_flush(call)) return 100us;
        const std::uint64_t bytes = std::exchange(dirty, 0);
        return fixed + (bytes == 0 ? 0ns : if_dirty * static_cast<Nanos::rep>(1 + bytes / kMiB));
      });
  const CacheResult& result = rig.run(&Probes::cache, 500ms);
  CHECK(result.behaviour == behaviour);
  CHECK(*result.flush_cost / (fixed + if_dirty) == Approx(1).epsilon(0.01));
  CHECK(rig.raised("power_cut_advised") == (behaviour != CacheBehaviour::flushed));
}

TEST_CASE("cache and rotation find the same platter", "[probes]") {
  constexpr double kTrackBytes = 1e6;
  const Seconds turn = 1min / 7200.0;
  os::Clock* clock = nullptr;
  ProbeRig<FakeClock> rig([&](const DiskCall& call) {
    refuse_misaligned(call, 512);
    if (!is_write(call) || !call.mode.direct)
      return is_flush(call) && !call.mode.direct ? to_nanos(turn) : 1us;
    const double ahead =
        static_cast<double>(call.offset) / kTrackBytes - (clock->now() + 50us) / turn;
    return to_nanos(
        50us + turn * (ahead - std::floor(ahead) + static_cast<double>(call.bytes) / kTrackBytes));
  });
  clock = &rig.clock;
  rig.space_bytes = 19 * kMiB;
  CHECK(rig.run(&Probes::cache, 2500ms).rpm.value() == Approx(7200).epsilon(0.001));
  const RotationResult& result = rig.run(&Probes::rotation, 6s);
  CHECK(result.rpm.value() == Approx(7200).epsilon(0.001));
  CHECK(static_cast<double>(result.track_bytes.value()) == Approx(kTrackBytes).epsilon(0.01));
  CHECK(result.timed.commits.per_second > 5 * *result.sequential.commits.per_second);
}

TEST_CASE("load finds the flush's time, and what a checkpoint's syncs add to it", "[probes]") {
  Nanos busy_until{};
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (call.name == "fsync" && call.file.starts_with("relation")) busy_until = clock->now() + 40ms;
    if (is_flush(call)) return std::max<Nanos>(busy_until - clock->now(), 1ms);
    return call.mode.direct ? 5ms : 0ms;
  });
  clock = &rig.clock;
  const LoadResult& result = rig.run(&Probes::load, 5s);
  CHECK(*result.results[0].latency.p50 / 1ms == Approx(1).epsilon(0.02));
  CHECK(*result.results[0].achieved.per_second == Approx(250).epsilon(0.02));
  CHECK(*result.results[1].latency.p99 > 30ms);
  CHECK(result.results[1].checkpoints.size() == 3);
  CHECK(result.results[2].background->reads_per_second == Approx(140).epsilon(0.2));
  CHECK_FALSE(rig.raised("cannot_keep_up"));
}

TEST_CASE("load spends spare time only on a limit that it could not yet judge", "[probes]") {
  const auto idle_p99 = [](const Policy& limits) {
    ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
      return is_flush(call) ? 1ms : call.mode.direct ? 5ms : 0ms;
    });
    // In its own time, the idle row at this rate has too few samples for a p99.
    rig.options().rate = 50;
    rig.limits = limits;
    rig.spare = 60s;
    return rig.run(&Probes::load, 5s).results.front().sync_latency.p99;
  };
  CHECK(idle_p99(advice::etcd_policy()));
  CHECK_FALSE(idle_p99({}));
}

TEST_CASE("load gets a p99 of the syncs even at a platter's pace", "[probes]") {
  ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
    return is_flush(call) ? 8333us : call.file.starts_with("0") ? 0us : 1000us;
  });
  rig.options().clients = {8};
  rig.report.probes.cache = CacheResult{.synced_write = {.p50 = 8333us}};
  rig.run(&Probes::methods, 7s);
  CHECK(rig.run(&Probes::load, 9s).results.front().sync_latency.p99);
}

TEST_CASE("load says that a disk cannot keep up only if it is too slow, and not if it stalled",
          "[probes]") {
  const bool slow = GENERATE(false, true);
  int flushes = 0;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (call.name != "fdatasync") return call.mode.direct ? 20ms : 0ms;
    if (slow) return 10ms;
    return ++flushes % 400 == 0 ? 3s : 1ms;
  });
  rig.run(&Probes::load, 4s);
  CHECK(rig.raised("cannot_keep_up") == slow);
  if (!slow) CHECK(rig.raised("commit_stall"));
}

TEST_CASE("sustained finds when the disk slowed down, and by how much", "[probes]") {
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    return call.name != "fdatasync" ? 0ms : clock->now() < 1s + 6s ? 10ms : 40ms;
  });
  clock = &rig.clock;
  const Slowdown slowdown = rig.run(&Probes::sustained, 12s).slowdown.value();
  CHECK(slowdown.after.count() == Approx(6).margin(0.3));
  CHECK(slowdown.ratio == Approx(0.25).margin(0.03));
}

}  // namespace

}  // namespace walprobe::testing
