#include "reports/json/report_json.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

// Copies of a real report of the default probes, each under another host's name.
void write_fleet(const Path& directory, unsigned hosts) {
  Report report =
      read_report(read_file(source_directory() / "tests/fixtures/report-v1.json"), "the fixture");
  const Probes all = report.probes;
  report.probes = {all.methods, all.sizes, all.alignment, all.cache, all.load};
  report.host.name = "db00000";
  std::string json = report_json(report);
  const std::size_t name_at = json.find(report.host.name);
  for (unsigned host = 0; host < hosts; ++host) {
    json.replace(name_at, report.host.name.size(), fmt::format("db{:05}", host));
    write_file(directory / fmt::format("{}.json", host), json);
  }
}

Finished summarize_fleet(const Path& directory, unsigned hosts) {
  write_fleet(directory, hosts);
  Finished finished = run_walprobe({"summarize", directory});
  REQUIRE(contains(finished.out, fmt::format("Fleet of {}\n", hosts)));
  return finished;
}

TEST_CASE("summarize on a large fleet", "[fleet]") {
  const TempDirectory reports;
  const Finished small = summarize_fleet(reports.path(), 200);
  const Finished large = summarize_fleet(reports.path(), 2000);
  const std::string size = format_size(std::filesystem::file_size(reports / "0.json"));
  const Finished peer =
      run_program({"sh", "-c", "jq .durability.verdict *.json"}, {}, reports.path());
  const std::string beside =
      peer.status == 0 ? fmt::format("; jq takes {} to parse them", format_duration(peer.wall))
                       : "";
  print_result("`summarize`, 2,000 reports of " + size, format_duration(large.wall) + beside,
               "under 10 s", large.wall < 10s);
  print_result("Its peak memory", format_size(large.peak_memory_bytes), "under 200 MiB",
               large.peak_memory_bytes < 200 * kMiB);
  const double growth = large.wall / small.wall;
  print_result("Its time for 2,000 reports against 200", fmt::format("{:.1f} ×", growth),
               "under 12 ×", growth < 12);
}

}  // namespace
}  // namespace walprobe::testing
