#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace walprobe {

std::string_view trim(std::string_view text);
// Keeps empty parts, so "a,,b" has three.
std::vector<std::string_view> split(std::string_view text, char separator);
// Splits at runs of white space.
std::vector<std::string_view> words(std::string_view text);
std::string lower_case(std::string_view text);

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& part : parts) {
    joined.append(before).append(part);
    before = separator;
  }
  return joined;
}

// One line of valid UTF-8 that cannot steer a terminal: control characters, direction overrides
// and stray bytes become \xNN.
std::string printable(std::string_view text);
// Columns that valid UTF-8 takes, counting one per character.
std::size_t display_width(std::string_view text);
// Breaks at spaces. A word longer than `width` gets a line to itself, so that it can be pasted.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

// The candidate that `word` is probably a misspelling of.
std::optional<std::string_view> nearest(std::string_view word,
                                        const std::vector<std::string_view>& candidates);
// The cure for an unknown name: "did you mean 'x'?", or else all the candidates.
std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace walprobe
