// For the pages in docs/ that are made from the code.
#pragma once

#include <cstdlib>

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

// The written page `file`, with `generated` in place of what lies between `mark` and the end mark.
inline std::string page_with(const std::string& file, const std::string& mark,
                             const std::string& generated) {
  const std::string page = read_file(source_directory() / "docs" / file);
  const std::size_t start = page.find(mark);
  const std::size_t end = page.find("<!-- end -->", start);
  INFO(file << " needs the marks " << mark << " and <!-- end -->");
  REQUIRE(end != std::string::npos);
  return page.substr(0, start + mark.size()) + generated + "\n" + page.substr(end);
}

// Under `./dev docs`, it rewrites the page first.
inline void check_page_is_current(const std::string& file, const std::string& text) {
  const Path path = source_directory() / "docs" / file;
  if (std::getenv("WALPROBE_WRITE_DOCS") != nullptr) write_file(path, text);
  INFO("run ./dev docs, for " << file);
  CHECK((read_file(path) == text));
}

}  // namespace walprobe::testing
