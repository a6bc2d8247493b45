// Do runs on one disk agree, and does `compare` speak up about a slower one?
#include <fmt/format.h>

#include "reports/advice/gate/compare.hpp"
#include "reports/json/report_json.hpp"
#include "stats/interval.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

std::vector<Report> reports_on(const lab::Disk& disk, std::size_t count) {
  std::vector<Report> reports(count);
  for (Report& report : reports) report = report_of(run_on(disk.path(), {}));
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

void print_steadiness(const char* preset, const lab::Disk& disk,
                      const std::vector<Report>& reports) {
  const double truth = report_of(run_on(disk.path(), {"--probe", "capacity", "--time", "60s"}))
                           .probes.capacity->commits_per_second.value();
  std::vector<double> rates;
  int holding = 0;
  Seconds longest{};
  for (const Report& report : reports) {
    keep(fmt::format("{} {}", preset, rates.size()), report_json(report));
    rates.push_back(report.probes.capacity->commits_per_second.value_or(0));
    const auto [low, high] = report.probes.capacity->ci95.value_or(Interval{});
    holding += low <= truth && truth <= high ? 1 : 0;
    longest = std::max(longest, report.run->duration);
  }
  const double median = stats::median(rates);
  const auto near =
      std::ranges::count_if(rates, [&](double rate) { return std::abs(rate / median - 1) <= 0.1; });
  print_result(fmt::format("Capacity in ten default runs, simulated {}", preset),
               fmt::format("{} within 10% of {}/s, from {} to {}; {} intervals hold a 60 s run's "
                           "{}/s; the longest took {}",
                           near, format_number(median), format_number(std::ranges::min(rates)),
                           format_number(std::ranges::max(rates)), holding, format_number(truth),
                           format_duration(longest)),
               "9, 9 and 45 s", near >= 9 && holding >= 9 && longest <= 45s);
}

TEST_CASE("ten runs on one disk agree, and one on a slower disk does not", "[repeats]") {
  REQUIRE_LAB();
  for (const char* preset : {"ssd", "network"}) {
    lab::Model model = lab::preset(preset);
    lab::Disk disk{model};
    const std::vector<Report> same = reports_on(disk, 10);
    print_steadiness(preset, disk, same);
    const auto [alarms, pairs] = failures_between(same, same);
    print_result(fmt::format("`compare` on ten identical runs, simulated {}", preset),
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
