#include <fmt/format.h>

#include "reports/advice/conclude.hpp"
#include "reports/advice/import_rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {

Report report_of_fio(const ImportedFio& test, const ImportFacts& facts) {
  Report report = report_of_import({.fio = FioResult{.imported = test}}, facts, "fio");
  report.recommendation.reasons = {"fio does not compare sync methods",
                                   "`walprobe run` compares them"};
  report.complete = test.complete;
  if (report.sync_range) weigh_sync_time(report.sync_range->sync_time, report);
  auto& findings = report.findings;
  if (!test.complete)
    findings.push_back(raised("import_incomplete", "fio's job ended with an error",
                              "fix the error and run fio again"));
  if (test.no_latency_because)
    findings.push_back(raised("import_no_sync_latency",
                              "there are no sync times, and so no p99: " + *test.no_latency_because,
                              "run fio 3.5 or later with --ioengine=sync --fdatasync=1"));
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
