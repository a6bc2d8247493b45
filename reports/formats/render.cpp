// The one table of formats.
#include "reports/formats/render.hpp"

#include "reports/formats/documents/report_document.hpp"
#include "reports/formats/documents/result_documents.hpp"
#include "reports/formats/exports/config.hpp"
#include "reports/formats/exports/exports.hpp"
#include "reports/json/json.hpp"
#include "reports/model/report_lookups.hpp"

namespace walprobe::formats {
namespace {

struct Request {
  Format format;
  Style style;
};

template <class Result>
using Printer = std::string (*)(const Result&, const Request&);

// A printer is null if the format does not support that kind of result.
struct FormatRow {
  std::string_view extensions;
  std::string_view purpose;
  Printer<Report> report = nullptr;
  Printer<Check> check = nullptr;
  Printer<Comparison> comparison = nullptr;
  Printer<Fleet> fleet = nullptr;
  Printer<WorkloadFile> workload = nullptr;
};

std::string drawn_report(const Report& report, const Request& request) {
  Document document = request.format == Format::html      ? illustrated_document_of(report)
                      : request.format == Format::summary ? summary_of(report)
                                                          : document_of(report);
  if (if_ok(report.probes.watch) != nullptr) answer_watch(report, document);
  const bool is_page = request.format == Format::html;
  if (is_page && !document.verdict) lead_with_verdict(report, document);
  if (report.check) {
    const Document checked = document_of(*report.check);
    document.sections.push_back(checked.sections.front());
    if (is_page) {
      add_check_verdict(*report.check, document);
    } else {
      // Where no server can run, that comes before any limit.
      document.answer.insert(document.answer.begin() + (holds_a_cluster(report) == false ? 1 : 0),
                             checked.answer.front());
    }
  }
  return draw(document, request.format, request.style);
}

std::string workload_summary(const WorkloadFile& file, const Request& request) {
  return draw(summary_of(file), request.format, request.style);
}

std::string report_config(const Report& report, const Request& request) {
  if (report.durability.verdict == Verdict::unsafe && report.recommendation.wal_sync_method)
    throw NothingToPrint("no setting to give: the target is unsafe, and no method makes it safe");
  if (report.run && !report.complete && report.recommendation.wal_sync_method)
    throw NothingToPrint("no setting to give: the run did not finish; run again");
  std::vector<std::string> problems = problems_of(report);
  const Recommendation& advice = report.recommendation;
  if (advice.with_version) problems.push_back(*advice.with_version);
  if (!advice.wal_sync_method && !advice.settings.empty() && is_sound(report))
    return config_text(advice.settings, request.format, advised_major(report), problems);
  return config_text(advice, request.format, advised_major(report), problems);
}

std::string fleet_config(const Fleet& fleet, const Request& request) {
  if (!fleet.unread.empty()) {
    throw NothingToPrint(
        "no setting to give: a report could not be read, and its host may need another method");
  }
  std::vector<std::string> problems = problems_of(fleet);
  if (fleet.recommendation.with_version) problems.push_back(*fleet.recommendation.with_version);
  return config_text({.wal_sync_method = fleet.recommendation.wal_sync_method,
                      .reasons = {fleet.recommendation.reason},
                      .settings = fleet.recommendation.settings},
                     request.format, fleet.recommendation.server_major, problems);
}

std::string workload_config(const WorkloadFile& file, const Request& request) {
  return config_text(file.settings, request.format, file.server_major);
}

std::string sizing_config(const Sizing& sizing, const Request& request) {
  if (!sizing.tuned) throw NothingToPrint("no setting to give: none would make the order smaller");
  return config_text(sizing.tuned->settings, request.format, sizing.server_major,
                     problems_of(sizing));
}

constexpr auto kDrawn = [](const auto& result, const Request& request) {
  return draw(document_of(result), request.format, request.style);
};
constexpr auto kJson = [](const auto& result, const Request&) { return codec::write_json(result); };
constexpr auto kCsv = [](const auto& result, const Request&) { return csv_of(result); };
constexpr auto kJunit = [](const auto& result, const Request&) { return junit_of(result); };
constexpr auto kMetrics = [](const auto& result, const Request&) { return prometheus_of(result); };

std::string report_junit(const Report& report, const Request& /*request*/) {
  return junit_of(report.check.value_or(Check{}));
}

// In the order of `Format`.
constexpr auto kFormatRows = std::to_array<FormatRow>({
    {".txt .text .log", "Every table, for a terminal of 100 columns", drawn_report, kDrawn, kDrawn,
     kDrawn, kDrawn},
    {".json .fact", "Scripts", kJson, kJson, kJson, kJson, kJson},
    {".md .markdown", "A CI summary or a ticket", drawn_report, kDrawn, kDrawn, kDrawn, kDrawn},
    {".html .htm", "A vendor or a colleague", drawn_report, kDrawn, kDrawn, kDrawn, kDrawn},
    {".csv", "A spreadsheet", kCsv, kCsv, kCsv, kCsv},
    {".xml .junit", "GitLab or Jenkins", report_junit, kJunit, kJunit, kJunit},
    {".prom", "node_exporter's textfile collector", kMetrics, kMetrics},
    {".conf", "The server's include_dir", report_config, nullptr, nullptr, fleet_config,
     workload_config},
    {".sql", "psql", report_config, nullptr, nullptr, fleet_config, workload_config},
    {".patroni.yaml .patroni.yml .patroni", "patronictl edit-config", report_config, nullptr,
     nullptr, fleet_config, workload_config},
    {".cnpg.yaml .cnpg.yml .cnpg", "CloudNativePG", report_config, nullptr, nullptr, fleet_config,
     workload_config},
    {".summary", "One screen: the answers and the problems", drawn_report, nullptr, nullptr,
     nullptr, workload_summary},
});
static_assert(kFormatRows.size() == names_of(Format{}).size());

const FormatRow& row_of(Format format) { return kFormatRows.at(static_cast<std::size_t>(format)); }

std::vector<Format> formats_with(auto printer) {
  std::vector<Format> formats;
  for (const Format format : all_values<Format>()) {
    if (row_of(format).*printer != nullptr) formats.push_back(format);
  }
  return formats;
}

}  // namespace

std::vector<Format> report_formats() { return formats_with(&FormatRow::report); }
std::vector<Format> watch_formats() {
  std::vector<Format> formats = report_formats();
  std::erase_if(formats, is_config);
  return formats;
}
std::vector<Format> diagnosis_formats() {
  return {Format::text, Format::json, Format::markdown, Format::html, Format::summary};
}
std::vector<Format> sizing_formats() {
  std::vector<Format> formats = diagnosis_formats();
  std::ranges::copy_if(all_values<Format>(), std::back_inserter(formats), is_config);
  return formats;
}
std::vector<Format> check_formats() { return formats_with(&FormatRow::check); }
std::vector<Format> comparison_formats() { return formats_with(&FormatRow::comparison); }
std::vector<Format> fleet_formats() { return formats_with(&FormatRow::fleet); }
std::vector<Format> workload_formats() { return formats_with(&FormatRow::workload); }
std::string_view purpose_of(Format format) { return row_of(format).purpose; }

std::vector<std::string_view> extensions_of(Format format) {
  return words(row_of(format).extensions);
}

std::string render(const Report& report, Format format, Style style) {
  return row_of(format).report(report, {format, style});
}

std::string render(const Diagnosis& diagnosis, Format format, Style style) {
  const Printer<Diagnosis> print = format == Format::json ? Printer<Diagnosis>(kJson) : kDrawn;
  return print(diagnosis, {format, style});
}

std::string render(const Sizing& sizing, Format format, Style style) {
  if (format == Format::html) return draw_html(illustrated_document_of(sizing));
  if (format == Format::summary) return draw(summary_of(sizing), format, style);
  const Printer<Sizing> print = is_config(format)        ? sizing_config
                                : format == Format::json ? Printer<Sizing>(kJson)
                                                         : Printer<Sizing>(kDrawn);
  return print(sizing, {format, style});
}

std::string render(const Check& check, Format format, Style style) {
  return row_of(format).check(check, {format, style});
}

std::string render(const Comparison& comparison, Format format, Style style) {
  return row_of(format).comparison(comparison, {format, style});
}

std::string render(const Fleet& fleet, Format format, Style style) {
  return row_of(format).fleet(fleet, {format, style});
}

std::string render(const WorkloadFile& file, Format format, Style style) {
  return row_of(format).workload(file, {format, style});
}

}  // namespace walprobe::formats
