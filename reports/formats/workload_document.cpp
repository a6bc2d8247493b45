#include "reports/formats/workload_document.hpp"

#include <fmt/format.h>

#include "reports/formats/report_document.hpp"

namespace walprobe::formats {
namespace {

std::string size_cell(std::optional<double> bytes) {
  return bytes ? format_size(static_cast<std::uint64_t>(std::max(*bytes, 0.0))) : "-";
}

std::string describe_peak(const WorkloadRates& peak) {
  std::vector<std::string> parts;
  if (peak.commits) parts.push_back(format_number(*peak.commits) + " commits");
  if (peak.wal_bytes) parts.push_back(size_cell(peak.wal_bytes) + " of WAL");
  if (peak.page_writes) parts.push_back(format_number(*peak.page_writes) + " page writes");
  return parts.empty() ? "not known" : join(parts, ", ") + " a second";
}

std::string describe_history(const CheckpointHistory& seen) {
  std::string text =
      fmt::format("{} finished, {} forced by max_wal_size", seen.count, seen.forced_by_wal);
  if (seen.longest_sync) text += "; the longest sync took " + format_duration(*seen.longest_sync);
  if (seen.largest_distance_bytes)
    text += "; up to " + format_size(*seen.largest_distance_bytes) + " of WAL between checkpoints";
  return text;
}

}  // namespace

Document document_of(const WorkloadFile& file) {
  Document document{
      .title = "Workload",
      .subtitle = "from the server's " + name(file.source),
      .answer = {{"Peak", describe_peak(file.peak)}},
      .findings = file.findings,
      .footer =
          "To try a disk: `walprobe run DIR --workload FILE.json`, with the file from --output."};
  if (file.observed) document.subtitle += ", over " + format_duration(*file.observed);
  if (file.checkpoints)
    document.answer.push_back({"Checkpoints", describe_history(*file.checkpoints)});
  if (file.mean) {
    Table table{
        {{"per second", Align::left}, {"commits"}, {"WAL"}, {"page writes"}, {"page reads"}}};
    for (const auto& [label, rates] :
         {std::pair{"busiest interval", file.peak}, {"mean", *file.mean}})
      table.rows.push_back({label, cell(rates.commits), size_cell(rates.wal_bytes),
                            cell(rates.page_writes), cell(rates.page_reads)});
    drop_empty_columns(table);
    document.sections.push_back({"Rates", {table}});
  }
  if (!file.settings.empty()) document.sections.push_back(advice_section(file.settings));
  return document;
}

}  // namespace walprobe::formats
