// Undoes what mail, Markdown, HTML and terminals do to a program's output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace walprobe::importer {

// The text in lower case, without markup, quoting or white space, so that it reads the same however
// it was indented, wrapped or joined. Only between two digits does a space remain.
class Paste {
 public:
  explicit Paste(std::string_view bytes);

  std::string_view text() const { return text_; }
  // In the original, counting from 1.
  std::size_t line_of(std::size_t position) const;
  bool starts_line(std::size_t position) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> line_starts_{0};
};

}  // namespace walprobe::importer
