// Undoes what mail, Markdown, HTML and terminals do to a program's output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace walprobe::importer {

// The text in lower case, without markup, quoting or white space, so that it reads the same however
// it was indented, wrapped or joined. Only between two digits does a space remain.
class Paste {
 public:
  // Of punctuation it keeps ".,/():", and any `more` that the program's syntax needs.
  explicit Paste(std::string_view bytes, std::string_view more = "");

  std::string_view text() const { return text_; }
  // In the original, counting from 1.
  std::size_t line_of(std::size_t position) const;
  bool starts_line(std::size_t position) const;
  // An underscore does not end a word.
  bool starts_word(std::size_t position) const { return word_starts_[position]; }

 private:
  std::string text_;
  std::vector<std::uint32_t> line_starts_{0};
  std::vector<bool> word_starts_;
};

// Reads such a text from left to right.
struct Cursor {
  std::string_view rest;

  bool take(std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }
  std::string_view take_all_of(std::string_view letters) {
    constexpr std::size_t kLongest = 24;
    const std::string_view taken =
        rest.substr(0, std::min(rest.substr(0, kLongest).find_first_not_of(letters), kLongest));
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::optional<std::uint64_t> take_count() { return parse_unsigned(take_all_of("0123456789")); }
};

}  // namespace walprobe::importer
