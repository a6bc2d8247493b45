#include "reports/formats/document.hpp"

namespace walprobe::formats {

Tone tone_of(Verdict verdict) {
  constexpr std::array kTones{Tone::bad, Tone::bad, Tone::warning, Tone::good};
  return kTones.at(static_cast<std::size_t>(verdict));
}

Tone tone_of(Severity severity) {
  constexpr std::array kTones{Tone::plain, Tone::warning, Tone::bad};
  return kTones.at(static_cast<std::size_t>(severity));
}

std::string draw(const Document& document, Format format, Style style) {
  if (format == Format::markdown) return draw_markdown(document);
  return draw_text(document, style);
}

}  // namespace walprobe::formats
