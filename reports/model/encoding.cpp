#include "reports/model/encoding.hpp"

#include <algorithm>
#include <array>

namespace walprobe {
namespace {

constexpr char32_t kReplacement = 0xFFFD;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct WideEncoding {
  std::size_t width;
  bool big_endian;
};

void append_utf8(char32_t code, std::string& out) {
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) code = kReplacement;
  constexpr std::array<char32_t, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
  unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[more] | code >> (6 * more));
  while (more-- > 0) out += static_cast<char>(0x80U | (code >> (6 * more) & 0x3FU));
}

char32_t first_unit(std::string_view bytes, WideEncoding encoding) {
  char32_t unit = 0;
  for (std::size_t at = 0; at < encoding.width; ++at) {
    unit = unit << 8U |
           static_cast<unsigned char>(bytes[encoding.big_endian ? at : encoding.width - 1 - at]);
  }
  return unit;
}

bool starts_as(std::string_view bytes, WideEncoding encoding) {
  if (bytes.size() < encoding.width) return false;
  const char32_t unit = first_unit(bytes, encoding);
  return unit == 0xFEFF || (unit > 0 && unit < 0x80);
}

std::string from_wide(std::string_view bytes, WideEncoding encoding) {
  std::string out;
  while (bytes.size() >= encoding.width) {
    char32_t code = first_unit(bytes, encoding);
    bytes.remove_prefix(encoding.width);
    const bool high_surrogate = code >> 10U == 0x36 && bytes.size() >= encoding.width;
    if (high_surrogate && first_unit(bytes, encoding) >> 10U == 0x37) {
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (first_unit(bytes, encoding) & 0x3FFU);
      bytes.remove_prefix(encoding.width);
    }
    append_utf8(code, out);
  }
  return out;
}

// The length of the multi-byte character that `bytes` starts with, or 0 if it is malformed.
std::size_t sequence_length(std::string_view bytes) {
  const auto byte = [bytes](std::size_t at) -> unsigned {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
  };
  const unsigned lead = byte(0);
  const unsigned least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (lead < 0xC2 || lead > 0xF4 || byte(1) < least || byte(1) > most) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t at = 2; at < length; ++at) {
    if (byte(at) >> 6U != 2) return 0;
  }
  return length;
}

std::string from_narrow(std::string_view bytes) {
  std::string out;
  out.reserve(bytes.size());
  while (true) {
    std::size_t plain = 0;
    while (plain < bytes.size() && static_cast<unsigned char>(bytes[plain]) < 0x80) ++plain;
    out += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) return out;
    const std::size_t length = sequence_length(bytes);
    if (length == 0) append_utf8(static_cast<unsigned char>(bytes.front()), out);
    out += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  // The wider first: UTF-32 starts like UTF-16.
  constexpr std::array<WideEncoding, 4> kWide{{{4, false}, {4, true}, {2, false}, {2, true}}};
  const auto* wide =
      std::ranges::find_if(kWide, [bytes](WideEncoding one) { return starts_as(bytes, one); });
  std::string text = wide == kWide.end() ? from_narrow(bytes) : from_wide(bytes, *wide);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace walprobe
