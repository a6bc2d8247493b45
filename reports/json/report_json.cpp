#include "reports/json/report_json.hpp"

#include <algorithm>

#include "reports/json/json.hpp"
#include "reports/model/findings.hpp"

namespace walprobe {
namespace {

bool is_rate_or_latency(std::string_view key) {
  return key.ends_with("_per_second") || key.ends_with("latency_us") || key == "rounds";
}

// Adds a finding for values that only a newer release knows. If one is the verdict, a severity or
// the method, the finding is critical, so every check fails, and the recommendation is withdrawn.
void note_unknown_names(const std::vector<codec::UnknownName>& unknown, Report& report) {
  if (unknown.empty()) return;
  const auto vital = std::ranges::find_if(unknown, [](const codec::UnknownName& name) {
    return name.path == "durability.verdict" || name.path == "recommendation.wal_sync_method" ||
           name.path.ends_with(".severity");
  });
  const auto& [path, value] = vital != unknown.end() ? *vital : unknown.front();
  Finding finding =
      raised("unknown_value", path + " is " + value + ", which this walprobe does not know",
             "read the report with the walprobe that wrote it");
  if (vital != unknown.end()) {
    finding.severity = Severity::critical;
    report.recommendation = {.reasons = {finding.message, finding.hint}};
  }
  report.findings.insert(vital != unknown.end() ? report.findings.begin() : report.findings.end(),
                         finding);
}

// Returns the key of the first negative rate or latency, or "". A negative figure would pass every
// upper limit. `figure` is the key of the rate or latency that `slot` is part of, if any.
std::string_view negative_figure(codec::Slot slot, std::string_view figure) {
  const codec::Shape& shape = *slot.shape;
  if (shape.kind == codec::Kind::number) return shape.number(slot.address) < 0 ? figure : "";
  std::string_view found;
  if (shape.kind == codec::Kind::object) {
    for (const codec::Field& field : codec::fields_of(slot)) {
      if (found.empty())
        found = negative_figure(field.slot, is_rate_or_latency(field.key) ? field.key : figure);
    }
  } else if (shape.size != nullptr) {
    for (std::size_t at = 0; found.empty() && at < shape.size(slot.address); ++at) {
      found = negative_figure(shape.item(slot.address, at), figure);
    }
  }
  return found;
}

}  // namespace

std::string report_json(const Report& report) { return codec::write_json(report); }

Report read_report(std::string_view bytes, const std::string& source) {
  Report report;
  note_unknown_names(codec::read_slot(bytes, codec::slot_of(report), {source, "report"}), report);
  if (const auto key = negative_figure(codec::slot_of(report.probes), ""); !key.empty()) {
    throw UsageError(source + ": a probe has a negative " + std::string(key),
                     "use the file as walprobe wrote it");
  }
  return report;
}

std::string report_schema() {
  Report sample;
  return codec::schema_of_slot(codec::slot_of(sample), "report");
}

}  // namespace walprobe
