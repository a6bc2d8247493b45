#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/probe_rig.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

auto flushes_take(Nanos time) {
  return [time](const DiskCall& call) { return is_flush(call) ? time : Nanos(1us); };
}

TEST_CASE("writer finds that one call for four pages beats four synchronous calls", "[probes]") {
  ProbeRig<FakeClock> rig(flushes_take(10ms));
  rig.space_bytes = 16 * kMiB;
  const std::vector<WriterRow>& rows = rig.run(&Probes::writer, 4s).results;
  REQUIRE(rows[3].method == "open_datasync");
  CHECK(*rows[4].commits.per_second / *rows[3].commits.per_second == Approx(4).epsilon(0.1));
}

TEST_CASE("insertion finds that a slow disk is the limit", "[probes]") {
  // Without the disk, only looking at the clock makes time pass.
  ProbeRig<FakeClock> rig(flushes_take(2ms));
  rig.clock.tick = 2us;
  const InsertionRow& row = rig.run(&Probes::insertion, 100ms).results.front();
  CHECK(*row.records.per_second == Approx(10 / 2e-3).epsilon(0.02));
  CHECK(row.limit == Bottleneck::disk);
}

TEST_CASE("checkpoint finds that hints help where a file's sync holds up the log", "[probes]") {
  Nanos busy_until{};
  std::uint64_t unhinted_pages = 0;
  os::Clock* clock = nullptr;
  ProbeRig<SimulatedClock> rig([&](const DiskCall& call) -> Nanos {
    if (!call.file.starts_with("relation"))
      return is_flush(call) ? std::max<Nanos>(busy_until - clock->now(), 200us) : 0ns;
    if (is_write(call)) ++unhinted_pages;
    if (call.name == "sync_file_range") unhinted_pages = 0;
    if (is_sync_call(call)) busy_until = clock->now() + 500us * std::exchange(unhinted_pages, 0);
    return 0ns;
  });
  clock = &rig.clock;
  rig.options().rate = 300;
  rig.options().schedule.file_bytes = rig.options().schedule.chunk_bytes = 64 * kGiB;
  rig.space_bytes = 16 * kMiB;
  const CheckpointResult& result = rig.run(&Probes::checkpoint, 26s);
  CHECK(result.results.front().latency.p99 > 20 * *result.results.back().latency.p99);
  CHECK(result.results.back().against_classic == stats::Ruling::better);
}

}  // namespace
}  // namespace walprobe::testing
