#include "reports/formats/render.hpp"

#include "reports/advice/check.hpp"
#include "reports/formats/config.hpp"
#include "reports/formats/csv.hpp"
#include "reports/formats/junit.hpp"
#include "reports/formats/prometheus.hpp"
#include "reports/formats/report_document.hpp"
#include "reports/formats/result_documents.hpp"
#include "reports/model/json.hpp"
#include "reports/model/report_json.hpp"

namespace walprobe::formats {
namespace {

std::vector<Format> common_formats_and(std::initializer_list<Format> more) {
  std::vector formats{Format::text, Format::json, Format::markdown,
                      Format::html, Format::csv,  Format::junit};
  formats.insert(formats.end(), more);
  return formats;
}

std::string render_common(const auto& result, Format format, Style style) {
  if (format == Format::json) return codec::write_json(result);
  if (format == Format::csv) return csv_of(result);
  if (format == Format::junit) return junit_of(result);
  return draw(document_of(result), format, style);
}

std::string report_config(const Report& report, Format format) {
  if (report.durability.verdict == Verdict::unsafe && report.recommendation.wal_sync_method) {
    throw NothingToPrint("no setting to give: the target is unsafe, and no method makes it safe");
  }
  return config_text(report.recommendation, format);
}

}  // namespace

std::vector<Format> report_formats() {
  const auto all = all_values<Format>();
  return {all.begin(), all.end()};
}

std::vector<Format> check_formats() { return common_formats_and({Format::prometheus}); }

std::vector<Format> comparison_formats() { return common_formats_and({}); }

std::vector<Format> fleet_formats() {
  return common_formats_and({Format::conf, Format::sql, Format::patroni, Format::cnpg});
}

std::string render(const Report& report, Format format, Style style, const Check* check) {
  if (is_config(format)) return report_config(report, format);
  if (format == Format::json) return report_json(report);
  if (format == Format::csv) return csv_of(report);
  if (format == Format::prometheus) return prometheus_of(report, check);
  if (format == Format::junit)
    return junit_of(check != nullptr ? *check : advice::check(report, advice::default_policy()));
  Document document =
      format == Format::html ? illustrated_document_of(report) : document_of(report);
  if (check != nullptr) {
    const Document checked = document_of(*check);
    document.answer.push_back(checked.answer.front());
    document.sections.push_back(checked.sections.front());
  }
  return draw(document, format, style);
}

std::string render(const Check& check, Format format, Style style) {
  return format == Format::prometheus ? prometheus_of(check) : render_common(check, format, style);
}

std::string render(const Comparison& comparison, Format format, Style style) {
  return render_common(comparison, format, style);
}

std::string render(const Fleet& fleet, Format format, Style style) {
  if (!is_config(format)) return render_common(fleet, format, style);
  if (!fleet.unread.empty())
    throw NothingToPrint(
        "no setting to give: a report could not be read, and its host may need another method");
  return config_text({.wal_sync_method = fleet.recommendation.wal_sync_method,
                      .reasons = {fleet.recommendation.reason}},
                     format);
}

}  // namespace walprobe::formats
