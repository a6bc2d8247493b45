#include "stats/period.hpp"
#include "base/random.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("bunches of stalls have a period, and random ones have none", "[watch]") {
  std::vector<stats::Episode> bunches;
  for (const int beat : {0, 1, 2, 4, 5, 6}) {
    for (const Seconds within : {0s, 4s, 11s})
      bunches.push_back({beat * 5min + within, beat * 5min + within + 1s});
  }
  CHECK(stats::period_of(bunches, 250ms).value().count() == Approx(300));
  int imagined = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::vector<stats::Episode> events;
    for (Seconds at{}; events.size() < 4 + seed % 20; at += 1s + 10min * random.exponential())
      events.push_back({at, at + 500ms});
    imagined += stats::period_of(events, 250ms) ? 1 : 0;
  }
  CHECK(imagined <= 15);
}

}  // namespace
}  // namespace walprobe::testing
