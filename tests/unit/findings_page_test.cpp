// docs/findings.md and the source must name the same findings.
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

using Codes = std::set<std::string>;

// A finding is written {"code", SEVERITY, ...}, so its code is the string before `Severity::`,
// with no other string or brace between them.
void add_codes_in_source(const std::string& source, Codes& codes) {
  for (std::size_t at = source.find("{\""); at != std::string::npos;
       at = source.find("{\"", at + 1)) {
    const std::size_t end = source.find('"', at + 2);
    const std::string between =
        source.substr(end + 1, source.find_first_of("\"{};", end + 1) - end - 1);
    if (contains(between, "Severity::") || contains(between, "severity,"))
      codes.insert(source.substr(at + 2, end - at - 2));
  }
}

Codes codes_in_source() {
  Codes codes;
  for (const char* folder : {"reports", "probes", "src"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(source_directory() / folder)) {
      if (entry.path().extension() == ".cpp") add_codes_in_source(read_file(entry.path()), codes);
    }
  }
  return codes;
}

Codes codes_with_a_cure() {
  Codes codes;
  const std::string page = read_file(source_directory() / "docs/findings.md");
  for (const std::string_view line : split(page, '\n')) {
    const auto cells = split(line, '|');
    if (!line.starts_with("| `") || cells.size() < 6 || trim(cells[4]).empty()) continue;
    codes.emplace(split(cells[1], '`').at(1));
  }
  return codes;
}

TEST_CASE("every finding is listed with its cure, and nothing else is", "[docs]") {
  const Codes made = codes_in_source();
  const Codes listed = codes_with_a_cure();
  REQUIRE(made.contains("ram_backed"));
  for (const std::string& code : made) {
    INFO(code << " is missing from docs/findings.md");
    CHECK(listed.count(code) == 1);
  }
  for (const std::string& code : listed) {
    INFO(code << " is in docs/findings.md, but no rule makes it");
    CHECK(made.count(code) == 1);
  }
}

}  // namespace
}  // namespace walprobe::testing
