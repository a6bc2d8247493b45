#include "reports/model/database_workload.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe {

// `pgbench -N`, as the benchmark [built_in] measured it on PostgreSQL 15.
DatabaseWorkload built_in_workload() {
  return {.source = "built_in",
          .commits_per_second = 1000,
          .wal_bytes_per_second = 7.36e6,
          .page_writes_per_second = 996,
          .clients = 16,
          .checkpoint_interval = 30s,
          .record_bytes_per_commit = 240,
          .image_bytes = 7350,
          .pages_per_commit = 1,
          .hot_pages = 363'637,
          .client_time = 360us};
}

Demand demand_at(const DatabaseWorkload& workload, double commits_per_second,
                 const Settings& settings) {
  // Images thin out as a checkpoint goes on. The first hundredth of its commits may be late, so the
  // p99 is set by how things stand just after those.
  constexpr double kMoment = 0.01;
  const double interval = workload.checkpoint_interval.count();
  const double changes_per_page =
      workload.pages_per_commit * commits_per_second * interval / workload.hot_pages;
  Demand demand{.reads_per_commit = workload.page_reads_per_second /
                                    workload.commits_per_second.value_or(commits_per_second),
                .density = -std::expm1(-changes_per_page)};
  if (settings.full_page_writes)
    demand.images_per_commit = workload.pages_per_commit * std::exp(-kMoment * changes_per_page);
  demand.wal_bytes_per_commit =
      workload.record_bytes_per_commit + demand.images_per_commit * workload.image_bytes;
  const double changed = demand.density * workload.hot_pages / interval;
  const double added = workload.new_pages_per_commit * commits_per_second;
  if (added > 0) demand.density = (demand.density * changed + added) / (changed + added);
  demand.pages_per_second =
      (changed + added) / std::max(settings.checkpoint_completion_target, 0.1);
  demand.growth_period = std::min<Seconds>(workload.checkpoint_interval, 30s);
  const double growth = added * demand.growth_period.count() * kPageBytes;
  if (growth >= 4 * kMiB) demand.growth_bytes = growth;
  return demand;
}

}  // namespace walprobe
