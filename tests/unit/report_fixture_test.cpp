// Files that version 1 wrote. They never change: every later version must still read them.
#include <set>

#include "reports/advice/check.hpp"
#include "reports/formats/render.hpp"
#include "reports/model/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

// The writer puts each key on a line of its own.
std::vector<std::string_view> json_lines(std::string_view json) {
  std::vector<std::string_view> lines = split(json, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with(',') ? 1 : 0);
  return lines;
}

TEST_CASE("a report of format version 1 is read whole") {
  const std::string stored = read_file(source_directory() / "tests/fixtures/report-v1.json");
  const Report report = read_report(stored, "report-v1.json");
  const std::string written = report_json(report);
  const auto lines = json_lines(written);
  std::multiset<std::string_view> kept(lines.begin(), lines.end());
  std::string lost;
  for (const std::string_view line : json_lines(stored)) {
    if (!kept.extract(line)) lost.append(line).append("\n");
  }
  CHECK(lost.substr(0, 2000) == std::string());

  const Latency& latency = report.probes.load.value().results.at(0).latency;
  CHECK(stats::Histogram::decode(latency.histogram.value()).value().count() == latency.count);
  for (const formats::Format format : formats::report_formats())
    CHECK_FALSE(formats::render(report, format).empty());
}

TEST_CASE("a policy of format version 1 is read whole") {
  const std::string stored = read_file(source_directory() / "tests/fixtures/policy-v1.json");
  CHECK(read_policy(stored, "policy-v1.json") == Policy{10ms, 250ms, 500, Verdict::unverified});
}

TEST_CASE("the manual names every key of the report") {
  const std::string manual = read_file(source_directory() / "docs/report.md");
  const std::string schema = report_schema();
  std::set<std::string_view> missing;
  for (const std::string_view line : split(schema, '\n')) {
    const auto parts = split(line, '"');
    if (parts.size() != 3 || parts[2] != ": {") continue;
    const std::string_view key = parts[1];
    const bool keyword =
        key == "properties" || key == "items" || key == "$defs" || key == "latency";
    if (!keyword && !contains(manual, "`" + std::string(key) + "`")) missing.insert(key);
  }
  CHECK(join(missing, " ") == std::string());
}

}  // namespace
}  // namespace walprobe::testing
