#include <fmt/format.h>

#include <set>

#include "reports/model/findings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the manual lists every finding with its severity and its cure, and no other", "[docs]") {
  std::set<std::string> listed;
  const std::string page = read_file(source_directory() / "docs/findings.md");
  for (const std::string_view line : split(page, '\n')) {
    const auto cells = split(line, '|');
    if (!line.starts_with("| `") || cells.size() < 6 || trim(cells[4]).empty()) continue;
    listed.insert(fmt::format("{} {}", split(cells[1], '`').at(1), trim(split(cells[2], ';')[0])));
  }
  std::set<std::string> known;
  for (const auto& [code, severity] : kFindingKinds)
    known.insert(fmt::format("{} {}", code, name(severity)));
  CHECK(listed == known);
}

}  // namespace

}  // namespace walprobe::testing
