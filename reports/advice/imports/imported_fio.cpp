#include <fmt/format.h>

#include "reports/advice/imports/imported.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {

Report report_of_fio(const ImportedFio& test, const ImportFacts& facts) {
  Report report = report_of_import({.fio = FioResult{.imported = test}}, facts, "fio");
  report.recommendation.reasons = {"fio does not compare sync methods",
                                   "use `walprobe run` to compare them"};
  report.complete = !test.failed && !test.sync_alone;
  if (report.sync_range) weigh_sync_time(report.sync_range->sync_time, report);
  auto& findings = report.findings;
  if (test.failed)
    findings.push_back(raised("import_incomplete", "fio's job ended with an error",
                              "fix the error and run fio again"));
  if (test.sync_alone)
    findings.push_back(raised("import_incomplete",
                              "these are the times of the sync alone, and the write before it may "
                              "have taken far longer",
                              "paste fio's whole output, or its command too"));
  const std::string plain_job =
      "run fio 3.5 or later with --ioengine=sync --fdatasync=1 --direct=0";
  if (!test.sync_latency || !test.sync_latency->p99)
    findings.push_back(raised(
        "import_no_sync_latency",
        "there is no p99: " +
            test.no_latency_because.value_or("the output has no percentiles of the whole wait"),
        plain_job));
  else if (test.p99_at_least)
    findings.push_back(raised("import_times_added",
                              "fio timed each write apart from its sync, so this p99 is the sum of "
                              "the two. The true p99 is at least " +
                                  format_duration(*test.p99_at_least),
                              "for an exact p99, " + plain_job));
  if (test.clients > 1)
    findings.push_back(
        raised("import_several_clients",
               fmt::format("fio had {} writes in flight at once. The rate is their total; if fio "
                           "reported its jobs separately, the latencies are the slowest job's",
                           test.clients),
               "a WAL has one writer at a time, so run with --numjobs=1 --iodepth=1"));
  report.findings = gravest_first(findings);
  return report;
}

}  // namespace walprobe::advice
