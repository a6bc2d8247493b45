#include "reports/model/report_json.hpp"

#include <algorithm>

#include "reports/model/json.hpp"

namespace walprobe {
namespace {

static_assert(kSchemaVersion == codec::kNewestVersion);

bool is_rate_or_latency(std::string_view key) {
  return key.ends_with("_per_second") || key.ends_with("latency_us") || key == "rounds";
}

// The key of a negative rate or latency, which would slip under every limit. `figure` is the key of
// the enclosing one, if `slot` is within one.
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
  auto report = codec::read_json<Report>(bytes, source, "report");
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
