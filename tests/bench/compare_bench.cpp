// Does `compare` keep quiet about one disk, and speak up about a slower one?
#include <fmt/format.h>

#include "reports/advice/compare.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

std::vector<Report> reports_on(const lab::Disk& disk, std::size_t count) {
  std::vector<Report> reports(count);
  // With the time that these two have in a default run.
  for (Report& report : reports)
    report = report_of(run_on(disk.path(), {"--probe", "methods,load"}));
  return reports;
}

// Of all the ordered pairs of distinct reports.
std::pair<int, int> failures_between(const std::vector<Report>& olds,
                                     const std::vector<Report>& news) {
  std::pair<int, int> tally;
  for (const Report& old : olds) {
    for (const Report& now : news) {
      if (&old == &now) continue;
      tally.first += advice::compare(old, now).passed ? 0 : 1;
      ++tally.second;
    }
  }
  return tally;
}

TEST_CASE("compare's false alarms and misses", "[compare]") {
  REQUIRE_LAB();
  for (const char* preset : {"ssd", "network"}) {
    lab::Model model = lab::preset(preset);
    lab::Disk disk{model};
    const std::vector<Report> same = reports_on(disk, 8);
    const auto [alarms, pairs] = failures_between(same, same);
    print_result(fmt::format("`compare` on 8 identical runs, simulated {}", preset),
                 fmt::format("{} false alarms in {} pairs", alarms, pairs), "1 in 50",
                 alarms * 50 <= pairs);
    for (const double slowness : {2.0, 1.5}) {
      lab::Model slower = model;
      slower.latency = to_nanos(model.latency * slowness);
      slower.flush_cost = to_nanos(model.flush_cost * slowness);
      disk.set_model(slower);
      const auto [caught, tried] = failures_between(same, reports_on(disk, 1));
      print_result(fmt::format("`compare` with each command {} times as long, simulated {}",
                               slowness, preset),
                   fmt::format("failed {} of {} pairs", caught, tried), "all", caught == tried);
    }
  }
}

}  // namespace

}  // namespace walprobe::testing
