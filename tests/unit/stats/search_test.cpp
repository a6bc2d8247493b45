#include "stats/search.hpp"
#include <functional>
#include "base/random.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

std::optional<stats::Estimate> searched(double guess, const std::function<bool(double)>& passes) {
  stats::RateSearch search(guess, 70, 30'000);
  for (int tries = 0; tries < 9 && search.next(); ++tries)
    search.add(*search.next(), passes(*search.next()) ? 0.5 : 2);
  return search.answer();
}

TEST_CASE("the search finds an edge from a poor guess, and through noise", "[capacity]") {
  for (const double guess : {400.0, 1100.0, 3000.0}) {
    const stats::Estimate found = searched(guess, [](double rate) { return rate <= 1000; }).value();
    CHECK(found.value == Approx(1000).margin(30));
    CHECK(found.high > 1000);
  }
  int held = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const auto found = searched(1100, [&](double rate) {
      return rate <= 930 + 140 * random.fraction() && !random.chance(0.05);
    });
    held += found && found->low <= 1000 && 1000 <= found->high ? 1 : 0;
  }
  CHECK(held >= 90);
  CHECK_FALSE(searched(1000, [](double) { return false; }));
}

TEST_CASE("the answer lies on a curve through all tries, and one lucky try moves it little",
          "[capacity]") {
  stats::RateSearch search(1000, 70, 30'000);
  for (const double rate : {880, 930, 980, 1030, 1080, 1130, 1180}) search.add(rate, rate / 1000);
  CHECK(search.answer().value().value == Approx(1000).margin(1));
  search.add(1190, 0.99);
  CHECK(search.answer().value().value == Approx(1000).margin(10));
}

TEST_CASE("the interval spans every rate that came near the limit", "[capacity]") {
  stats::RateSearch search(1000, 70, 30'000);
  search.add(2000, 2);
  for (const double rate : {1200, 600, 300, 200}) search.add(rate, rate <= 300 ? 0.9 : 1.1);
  const stats::Estimate found = search.answer().value();
  CHECK((found.value < 320 && found.low < 200 && found.high > 1200 && found.high < 2000));
}

TEST_CASE("a failure that later passes contradict does not send the search far off", "[capacity]") {
  stats::RateSearch search(305, 70, 30'000);
  search.add(305, 2);
  for (const double rate : {254, 278, 291, 309}) search.add(rate, 0.5);
  CHECK(search.next().value() < 400);
}

}  // namespace

}  // namespace walprobe::testing
