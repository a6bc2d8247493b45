#include "base/encoding.hpp"

#include <utf8cpp/utf8.h>

#include <array>
#include <bit>
#include <optional>

namespace walprobe {
namespace {

constexpr char16_t kByteOrderMark = u'\uFEFF';
constexpr char16_t kReplacement = u'\uFFFD';

struct WideEncoding {
  std::size_t unit_bytes;
  std::endian order;

  char32_t unit_at(std::string_view bytes, std::size_t offset) const {
    char32_t unit = 0;
    for (std::size_t at = 0; at < unit_bytes; ++at) {
      const char byte = bytes[offset + (order == std::endian::big ? at : unit_bytes - 1 - at)];
      unit = unit << 8U | static_cast<unsigned char>(byte);
    }
    return unit;
  }

  // The text starts with this encoding's mark, or with four bytes of Latin characters in it.
  bool fits(std::string_view bytes) const {
    const auto is_latin = [](char32_t unit) { return unit > 0 && unit <= 0xFF; };
    return bytes.size() >= 4 &&
           (unit_at(bytes, 0) == kByteOrderMark ||
            (is_latin(unit_at(bytes, 0)) && is_latin(unit_at(bytes, 4 - unit_bytes))));
  }

  template <class Unit>
  std::basic_string<Unit> units_of(std::string_view bytes) const {
    std::basic_string<Unit> units;
    for (std::size_t at = 0; at + unit_bytes <= bytes.size(); at += unit_bytes)
      units += static_cast<Unit>(unit_at(bytes, at));
    return units;
  }
};

// UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
std::optional<WideEncoding> wide_encoding_of(std::string_view bytes) {
  using enum std::endian;
  for (const WideEncoding encoding :
       std::to_array<WideEncoding>({{4, little}, {4, big}, {2, little}, {2, big}})) {
    if (encoding.fits(bytes)) return encoding;
  }
  return std::nullopt;
}

// The library refuses a whole text for half of a surrogate pair.
std::u16string without_lone_surrogates(std::u16string units) {
  const auto is = [&](std::size_t at, char16_t half) { return (units[at] & 0xFC00U) == half; };
  constexpr char16_t kLead = 0xD800;
  constexpr char16_t kTrail = 0xDC00;
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (is(at, kLead) && is(at + 1, kTrail)) {
      ++at;
    } else if (is(at, kLead) || is(at, kTrail)) {
      units[at] = kReplacement;
    }
  }
  return units;
}

std::string narrowed(std::string_view bytes, WideEncoding encoding) {
  if (encoding.unit_bytes == 2)
    return utf8::utf16to8(without_lone_surrogates(encoding.units_of<char16_t>(bytes)));
  const std::u32string units = encoding.units_of<char32_t>(bytes);
  std::string text;
  utf8::unchecked::utf32to8(units.begin(), units.end(), std::back_inserter(text));
  return text;
}

std::string valid_utf8(std::string_view text) {
  if (utf8::starts_with_bom(text)) text.remove_prefix(sizeof utf8::bom);
  return utf8::is_valid(text) ? std::string(text) : utf8::replace_invalid(text);
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  const auto wide = wide_encoding_of(bytes);
  return wide ? valid_utf8(narrowed(bytes, *wide)) : valid_utf8(bytes);
}

bool is_wide(std::string_view bytes) { return wide_encoding_of(bytes).has_value(); }

}  // namespace walprobe
