#include "reports/formats/render.hpp"

#include "reports/formats/report_document.hpp"
#include "reports/model/report_json.hpp"

namespace walprobe::formats {

std::vector<Format> report_formats() { return {Format::text, Format::json, Format::markdown}; }

std::string render(const Report& report, Format format, Style style) {
  if (format == Format::json) return report_json(report);
  return draw(document_of(report), format, style);
}

}  // namespace walprobe::formats
