#pragma once

#include "reports/advice/judge_report.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {

inline Report with_capacity(double rate, const std::string& host = "db1") {
  Report report = sample_report({.host = host});
  report.probes.capacity = CapacityResult{.workload = built_in_model(),
                                          .target_p99 = 20ms,
                                          .commits_per_second = rate,
                                          .ci95 = Interval{0.9 * rate, 1.1 * rate},
                                          .sync_time = 500us,
                                          .steps = {{.offered_per_second = rate, .met = true},
                                                    {.offered_per_second = 1.05 * rate,
                                                     .latency = {.p50 = 2ms, .p99 = 40ms},
                                                     .wal = {500, 8e6},
                                                     .data = {900, 8e6},
                                                     .syncs_per_second = 500}}};
  return report;
}

// Confirmed, and from a log to which the reads were added.
inline Report with_workload(double capacity, double peak) {
  Report report = with_capacity(capacity);
  CapacityResult& result = *report.probes.capacity;
  result.workload.source = "log";
  result.workload.commits_per_second = peak;
  result.workload.page_writes_per_second = 300;
  result.workload.played_page_writes_per_second = 400;
  result.headroom = capacity / peak;
  result.confirmed = true;
  report.run->workload =
      WorkloadFile{{.source = WorkloadSource::log,
                    .peak = {.commits = peak, .wal_bytes = 1e6, .page_reads = 0}}};
  return report;
}

}  // namespace walprobe::testing
