#include "cli/input.hpp"

#include "os/files/user_files.hpp"
#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/rules.hpp"
#include "reports/json/report_json.hpp"
#include "workload/fit.hpp"

namespace walprobe::cli {

std::string source_name(const std::string& path) { return path == "-" ? "standard input" : path; }

Report load_report(const std::string& path) {
  Report report = read_report(os::read_input(path), source_name(path));
  advice::pick_winners(report.probes);
  // Earlier releases ruled on this more leniently, or not at all.
  advice::decide_enough(report);
  if (report.sync_range && report.sync_range->meets_etcd.has_value() && !report.sync_range->p99)
    report.sync_range = advice::place_sync_time(report);
  // Earlier releases stored no answer.
  if (report.probes.watch && report.probes.watch->answer.empty()) advice::judge_watch(report);
  return report;
}

WorkloadFile load_workload(const std::string& path) {
  WorkloadFile file = read_workload(os::read_input(path), source_name(path));
  workload::check_figures(file, source_name(path));
  return file;
}

}  // namespace walprobe::cli
