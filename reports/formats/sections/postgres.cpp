#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/drawing/charts.hpp"
#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {
namespace {

void add_server_table(const Report& report, Section& section) {
  const std::vector<MethodRow>& rows = report.probes.postgres->results;
  add_method_table(rows, section);
  Table& table = section.tables.back();
  table.columns.insert(table.columns.end(), {{"walprobe"}, {"difference"}});
  auto cells = table.rows.begin();
  for (const MethodRow& row : rows) {
    if (!row.outcome.ok()) continue;
    const MethodRow* twin = engine_twin(report, row);
    cells->push_back(twin == nullptr ? "-" : cell(twin->commits.per_second));
    cells->push_back(
        twin == nullptr ? "-" : format_change(*twin->commits.per_second / *row.commits.per_second));
    ++cells;
  }
}

void add_checkpoint_run(const ServerCheckpointRun& run, bool shared_disk, Section& section) {
  if (run.results.empty()) return;
  section.notes.push_back(fmt::format(
      "The fixed-rate run ({}, {}) went through {} checkpoint.", name(run.results.front().method),
      describe(run.results.front().workload), run.paced ? "a paced" : "an immediate"));
  add_load_table(run.results, shared_disk, section);
  const auto rise = [&](std::uint64_t ServerCounters::* counter) {
    return run.after.*counter - std::min(run.before.*counter, run.after.*counter);
  };
  section.notes.push_back(fmt::format(
      "Over that run the server counted {} of WAL with {} full-page images, in {} writes and {} "
      "sync calls.",
      format_size(rise(&ServerCounters::wal_bytes)), rise(&ServerCounters::full_page_images),
      rise(&ServerCounters::wal_writes), rise(&ServerCounters::wal_syncs)));
}

}  // namespace

Section section_of(const PostgresResult& result, const Report& report) {
  Section section{"postgres: commits through a real server, version " +
                  result.server_version.value_or("unknown")};
  add_server_table(report, section);
  if (result.checkpoint_run)
    add_checkpoint_run(*result.checkpoint_run, shared_disk(report, "postgres"), section);
  section.chart_title = "A real server's commit rate by method";
  section.chart = [&] {
    return method_charts(result.results, report.recommendation.wal_sync_method);
  };
  return section;
}

}  // namespace walprobe::formats
