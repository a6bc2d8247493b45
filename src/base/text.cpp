#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace walprobe {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n\v\f";

bool is_harmless(char32_t code) {
  const auto within = [code](char32_t low, char32_t high) { return code >= low && code <= high; };
  return code >= 0x20 && code <= 0x10FFFF && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) &&
         !within(0x2066, 0x2069) && !within(0xD800, 0xDFFF) && !within(0xFFFE, 0xFFFF);
}

// The length of the first character, or 0 if it is malformed or not harmless.
std::size_t harmless_prefix(std::string_view text) {
  constexpr std::size_t kLongestCharacter = 4;
  if (utf8::find_invalid(text.substr(0, kLongestCharacter)) == 0) return 0;
  const auto* end = text.begin();
  return is_harmless(utf8::unchecked::next(end)) ? static_cast<std::size_t>(end - text.begin()) : 0;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kWhiteSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kWhiteSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> found;
  for (text = trim(text); !text.empty(); text = trim(text.substr(found.back().size()))) {
    found.push_back(text.substr(0, text.find_first_of(kWhiteSpace)));
  }
  return found;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = harmless_prefix(text);
    if (length == 0) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    safe += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(
      utf8::distance(text.begin(), text.begin() + std::min(utf8::find_invalid(text), text.size())));
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : words(text)) {
    if (lines.empty() || display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

std::optional<std::string_view> nearest(std::string_view word,
                                        const std::vector<std::string_view>& candidates) {
  constexpr std::size_t kLongestName = 64;
  const std::string typed = lower_case(word.substr(0, kLongestName));
  std::optional<std::string_view> best;
  std::size_t best_distance = std::max<std::size_t>(2, typed.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = edit_distance(typed, candidate);
    if (distance < best_distance && distance < typed.size()) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates) {
  if (const auto near = nearest(word, candidates)) return fmt::format("did you mean '{}'?", *near);
  return "use one of " + join(candidates, ", ");
}

}  // namespace walprobe
