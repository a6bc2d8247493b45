#include "reports/advice/judge_report.hpp"

#include <algorithm>

#include "base/invariant.hpp"
#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/rules.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

constexpr std::array kFindingRules{
    add_filesystem_findings, add_run_findings,      add_durability_findings, add_disk_findings,
    add_cluster_findings,    add_postgres_findings, add_fio_findings,        add_method_findings,
    add_load_findings,       add_stall_findings,    add_limit_findings,      add_workload_findings,
    add_slowdown_findings,   add_watch_findings,    add_other_io_findings,   add_noise_findings,
    add_restart_findings,    add_read_findings,
};

// What the formats and the gate rely on, whichever rules applied.
void check_rulings(const Report& report) {
  const Recommendation& advice = report.recommendation;
  invariant(!report.durability.evidence.empty() && !advice.reasons.empty());
  // A rule that advised anything else would leave its report without any config file.
  for (const AdvisedSetting& setting : advice.settings)
    invariant(may_advise(setting.name, advice.server_major));
  invariant(!advice.wal_sync_method || !advice.settings.empty());
  if (report.durability.verdict == Verdict::unsafe) invariant(advice.settings.empty());
  if (advice.wal_sync_method.value_or(SyncMethod::fdatasync) != SyncMethod::fdatasync)
    invariant(advice.confidence == Confidence::clear &&
              report.durability.verdict != Verdict::suspect);
  if (const auto* capacity = if_ok(report.probes.capacity);
      capacity != nullptr && capacity->enough == Enough::yes)
    invariant(capacity->commits_per_second > 0);
}

}  // namespace

void judge_report(Report& report) {
  if (report.run) report.run->other_io = judge_other_io(*report.run);
  judge_watch(report);
  judge_filesystem(report);
  judge_reads(report);
  report.durability = judge_durability(report);
  report.recommendation = recommend(report);
  predict_restart(report);
  advise_on_restart(report);
  name_limit(report);
  advise_for_version(report);
  compare_with_cluster(report);
  decide_enough(report);
  size_the_shortfall(report);
  report.sync_range = place_sync_time(report);
  Findings findings;
  for (const auto rule : kFindingRules) rule(report, findings);
  report.findings = gravest_first(findings);
  check_rulings(report);
}

std::vector<Finding> gravest_first(const std::vector<Finding>& findings) {
  Findings sorted;
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::info}) {
    std::ranges::copy_if(findings, std::back_inserter(sorted),
                         [&](const Finding& finding) { return finding.severity == severity; });
  }
  return sorted;
}

void judge_probes(Probes& probes) {
  if (if_ok(probes.cache) != nullptr) classify(*probes.cache);
  if (if_ok(probes.checkpoint) != nullptr) judge_fairness(*probes.checkpoint);
  pick_winners(probes);
}

}  // namespace walprobe::advice
