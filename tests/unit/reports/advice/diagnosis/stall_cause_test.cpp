#include "reports/advice/diagnosis/evidence.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a stall's cause is the one that its evidence shows", "[watch]") {
  using enum StallCause;
  const IoLimit cap{"/sys/fs/cgroup/db", "sda", "wiops", 100};
  const std::vector<std::pair<StallEvidence, StallCause>> cases{
      {{.not_running = 900ms}, paused},
      {{.not_running = 900ms, .throttled = 800ms}, cpu},
      {{.not_running = 900ms, .stolen = 500ms}, cpu},
      {{.throttled = 800ms, .traffic = DiskTraffic{2, 8000, 1}, .stuck = 950ms}, device},
      {{.traffic = DiskTraffic{40, 1e6, 1}, .stuck = 950ms}, device},
      {{.traffic = DiskTraffic{900, 1e8, 1}, .io_limits = {cap}}, other_io},
      {{.traffic = DiskTraffic{100, 1e6, 0.9}, .io_limits = {cap}}, cgroup_io},
      {{.traffic = DiskTraffic{20, 4e5, 0}, .io_limits = {cap}}, cgroup_io},
      {{.traffic = DiskTraffic{2, 8000, 0}, .io_limits = {cap}}, unknown},
      {{.traffic = DiskTraffic{2, 8000, 0}}, unknown},
      {{}, unknown}};
  for (const auto& [evidence, cause] : cases) {
    WatchedStall stall{.duration = 1s, .evidence = evidence};
    advice::explain(stall);
    INFO(stall.explanation);
    CHECK(name(stall.cause) == name(cause));
  }
}

}  // namespace
}  // namespace walprobe::testing
