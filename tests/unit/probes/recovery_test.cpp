#include "tests/support/catch.hpp"
#include "tests/support/probe_rig.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the recovery probe measures each phase's own speed", "[probes][recovery]") {
  ProbeRig<SimulatedClock> rig([](const DiskCall& call) -> Nanos {
    if (call.name == "pread") return call.file.starts_with("relation") ? 4ms : 1ms;
    return call.name == "sync_file_range" ? 2ms : is_flush(call) ? 3ms : 0ms;
  });
  rig.space_bytes = 32 * kMiB;
  const RestartSpeeds speeds = rig.run(&Probes::recovery, 10s).speeds;
  CHECK(speeds.reads_per_second == Approx(250).epsilon(0.05));
  CHECK(speeds.wal_bytes_per_second == Approx(1000 * kPageBytes).epsilon(0.1));
  CHECK(speeds.file_syncs_per_second == Approx(200).epsilon(0.05));
  CHECK(speeds.scattered_pages_per_second == Approx(500).epsilon(0.15));
  CHECK(speeds.adjacent_pages_per_second > 10 * speeds.scattered_pages_per_second);
}

}  // namespace
}  // namespace walprobe::testing
