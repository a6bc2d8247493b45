#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/capacity_report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("compare fails a lost capacity, and summarize ranks by it", "[capacity]") {
  CHECK(advice::compare(with_capacity(1000), with_capacity(900)).passed);
  Report less = with_capacity(500);
  const Comparison gain = advice::compare(less, with_capacity(1000));
  CHECK(gain.conclusion.starts_with("capacity went from 500/s"));
  CHECK(std::ranges::count(gain.findings, "sudden_speedup", &Finding::code) == 0);
  CHECK_FALSE(advice::compare(with_capacity(1000), less).passed);
  less.probes.capacity->at_least = true;
  CHECK(advice::compare(with_capacity(1000), less).passed);

  const auto member = [](double rate, const char* host) {
    return advice::member_of(with_capacity(rate, host), {}, host);
  };
  const Fleet fleet = advice::summarize({member(300, "a"), member(2000, "b"), member(900, "c")});
  CHECK(fleet.hosts[0].host + fleet.hosts[1].host + fleet.hosts[2].host == "bca");
  const std::string ranking = formats::render(fleet, formats::Format::text);
  CHECK(contains(ranking, "b handles 2,000/s"));
  CHECK_FALSE(contains(ranking, "; but"));
  const Fleet close = advice::summarize({member(1000, "a"), member(950, "b")});
  CHECK(close.hosts[1].best_possible_rank == 1);
  CHECK(contains(formats::render(close, formats::Format::text), "; but b"));
}

TEST_CASE("summarize names no best disk among unlike workloads or settings", "[capacity]") {
  Report other = with_capacity(2000, "b");
  const auto best = [&] {
    return advice::summarize({advice::member_of(with_capacity(300, "a"), {}, "a"),
                              advice::member_of(other, {}, "b")})
        .best;
  };
  CHECK(best().value().host == "b");
  SECTION("settings") { other.run->settings.full_page_writes = false; }
  SECTION("workloads") { other.probes.capacity->workload.source = "file"; }
  CHECK_FALSE(best());
}

}  // namespace
}  // namespace walprobe::testing
