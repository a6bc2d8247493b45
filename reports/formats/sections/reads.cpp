#include <fmt/format.h>

#include "reports/formats/drawing/charts.hpp"
#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {

Section section_of(const ReadsResult& result, const Report& /*report*/) {
  Section section{fmt::format("reads: cold 8 kB pages at random, alone and with {} commits/s",
                              cell(result.commits_per_second))};
  Table table{{{"depth"},
               {"reads/s"},
               {"with commits"},
               {"commit sync"},
               {"commit p99"},
               {"", Align::left}}};
  for (const DepthRow& row : result.depths) {
    table.rows.push_back({std::to_string(row.depth), cell(row.reads),
                          cell(row.reads_beside_commits), cell(row.sync_time), cell(row.commit_p99),
                          row.depth == result.best_depth ? "best"
                          : row.depth > result.deepest_harmless.value_or(row.depth)
                              ? "delays commits"
                              : ""});
  }
  section.tables.push_back(std::move(table));
  if (result.sequential_bytes_per_second && result.file_bytes)
    section.notes.push_back(fmt::format(
        "One read takes {}. Sequential reads reach {} MiB/s. The test file was {}.",
        cell(result.latency.mean), format_number(*result.sequential_bytes_per_second / kMiB),
        format_size(*result.file_bytes)));
  section.chart_title = "Cold reads, by how many are in flight";
  section.chart = [&] { return read_charts(result); };
  return section;
}

}  // namespace walprobe::formats
