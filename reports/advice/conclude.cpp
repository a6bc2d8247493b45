#include "reports/advice/conclude.hpp"

#include <algorithm>

#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

constexpr std::array kFindingRules{
    add_run_findings,
    add_method_findings,
    add_load_findings,
};

}  // namespace

void conclude(Report& report) {
  report.durability = judge_durability(report);
  report.recommendation = recommend(report);
  Findings findings;
  for (const auto rule : kFindingRules) rule(report, findings);
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  report.findings = std::move(findings);
}

}  // namespace walprobe::advice
