#include "reports/formats/documents/result_documents.hpp"

#include <fmt/format.h>

#include "reports/formats/documents/report_answer.hpp"
#include "reports/formats/documents/report_document.hpp"

namespace walprobe::formats {
namespace {

std::string size_cell(std::optional<double> bytes) {
  return bytes ? format_size(static_cast<std::uint64_t>(std::max(*bytes, 0.0))) : "-";
}

std::string describe_peak(const WorkloadRates& peak) {
  std::vector<std::string> parts;
  if (peak.commits) parts.push_back(format_number(*peak.commits) + " commits");
  if (peak.wal_bytes) parts.push_back(size_cell(peak.wal_bytes) + " of WAL");
  return parts.empty() ? "Not known" : join(parts, " and ") + " a second";
}

std::string describe_checkpoints(const CheckpointHistory& seen) {
  if (seen.count == 0 && seen.forced_by_wal == 0) return "None finished during the capture";
  return fmt::format("{} finished, {} forced by max_wal_size", seen.count, seen.forced_by_wal);
}

std::vector<Headline> facts_of(const WorkloadFile& file) {
  std::vector<Headline> facts;
  if (file.peak.page_writes)
    facts.push_back({"Writes", cell(file.peak.page_writes) + " pages a second"});
  if (file.peak.page_reads)
    facts.push_back({"Reads", cell(file.peak.page_reads) + " pages a second"});
  if (file.hides_reads())
    facts.push_back(
        {"Reads", "Not known", "a log does not show them, and they may need a faster disk"});
  if (const auto& seen = file.checkpoints)
    facts.push_back({"Checkpoints", describe_checkpoints(*seen)});
  return facts;
}

Section checkpoint_section(const CheckpointHistory& seen) {
  Section section{"Checkpoints"};
  if (seen.longest_sync)
    section.notes.push_back("The longest sync took " + format_duration(*seen.longest_sync) + ".");
  if (seen.largest_distance_bytes)
    section.notes.push_back("Up to " + format_size(*seen.largest_distance_bytes) +
                            " of WAL was written between two checkpoints.");
  return section;
}

}  // namespace

Document document_of(const WorkloadFile& file) {
  Document document{
      .title = "Workload",
      .subtitle = "from the server's " + name(file.source),
      .answer = facts_of(file),
      .findings = file.findings,
      .verdict = Headline{"Your peak", describe_peak(file.peak)},
      .next = {
          "To test a disk: `walprobe run DIR --workload FILE.json`, with the file from --output"}};
  if (file.observed) document.subtitle += ", over " + format_duration(*file.observed);
  for (const AdvisedSetting& setting : file.settings)
    document.answer.push_back(setting_headline(setting));
  if (const auto& need = file.needs) {
    const auto& tuned = file.needs_when_tuned;
    document.answer.push_back(
        {tuned || need->caps.iops ? "Buy" : "You need",
         as_sentence(tuned ? describe(*tuned) : describe(*need)),
         fmt::format("for {} times this peak, {}. See `walprobe size`",
                     format_number(need->goal.headroom), tuned ? "after tuning" : "estimated")});
  }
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
  if (Section seen = checkpoint_section(file.checkpoints.value_or(CheckpointHistory{}));
      !seen.notes.empty())
    document.sections.push_back(std::move(seen));
  if (!file.settings.empty()) document.sections.push_back(advice_section(file.settings));
  return document;
}

Document summary_of(const WorkloadFile& file) {
  Document document = document_of(file);
  document.footer = "For the mean rates and the notes, add -v.";
  return document;
}

}  // namespace walprobe::formats
