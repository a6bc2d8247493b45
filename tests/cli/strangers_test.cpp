// What a stranger meets first, and what they send on.
#include "base/text.hpp"
#include "reports/json/report_json.hpp"
#include "tests/cli/saved_reports.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("--help opens as the README does, and lists each command under a question",
          "[docs][untimed]") {
  const std::string help = run_walprobe({"--help"}).out;
  const std::string account = help.substr(0, help.find("\n\n"));
  CHECK(read_file(source_directory() / "README.md").starts_with("# walprobe\n\n" + account));
  unsigned commands = 0;
  std::string_view heading;
  for (const std::string_view line : split(help, '\n')) {
    CHECK(line.size() <= 100);
    if (!line.starts_with("  ")) heading = line;
    if (line.starts_with("  ") && heading.ends_with('?')) ++commands;
  }
  CHECK(commands == 14);
}

TEST_CASE("--version and a report name the release that the changelog begins with",
          "[docs][untimed]") {
  const TempDirectory directory;
  const Tool tool = report_of(run_on(directory.path(), {"--probe", "alignment"})).tool;
  CHECK(run_walprobe({"--version"}).out == tool.described() + "\n");
  CHECK(read_file(source_directory() / "docs/changelog.md")
            .starts_with("# Changelog\n\n## " + tool.version + "\n"));
  CHECK(tool.commit.has_value() == std::filesystem::exists(source_directory() / ".git"));
}

TEST_CASE("--anonymous covers the screen and every file of a run, a watch and a render",
          "[anonymous][untimed]") {
  const TempDirectory directory;
  const std::string target = directory / "acme orders";
  std::filesystem::create_directory(target);
  const std::string saved = directory / "saved.json";
  write_file(saved, run_on(target, {"--probe", "alignment,cache", "--time", "1s"}).out);
  REQUIRE(contains(read_file(saved), "acme"));

  const std::string checked = run_walprobe({"check", saved, "--anonymous"}).out;
  CHECK(checked.starts_with("DIR   HOST\n"));

  for (Arguments command :
       {Arguments{"run", target, "--probe", "alignment,cache", "--time", "1s", "--max-stall", "9s"},
        Arguments{"watch", target, "--time", "300ms"}, Arguments{"render", saved}}) {
    const Arguments files{directory / "out.json", directory / "out.html", directory / "out.xml",
                          directory / "out.csv", directory / "out.prom"};
    for (const std::string& file : files) command.insert(command.end(), {"--output", file});
    command.insert(command.end(), {"--anonymous", "--format", "text"});
    std::string all = run_walprobe(command).out;
    for (const std::string& file : files) all += read_file(file);
    CAPTURE(command.front());
    CHECK(read_report(read_file(files.front()), "the report").host.name == "HOST");
    CHECK_FALSE(contains(all, "acme"));
    CHECK_FALSE(contains(all, directory.path().filename().string()));
    for (const std::string& file : files) std::filesystem::remove(file);
  }
}

TEST_CASE("a run that failed its limits fails them in every format of its saved report",
          "[run][untimed]") {
  const TempDirectory directory;
  const TempDirectory outputs;
  const std::string saved = outputs / "r.json";
  const Finished run =
      run_on(directory.path(), {"--probe", "alignment,methods", "--time", "2s", "--min-commits",
                                "1e12", "--output", saved, "--output", outputs / "r.xml"});
  REQUIRE(run.status == 1);
  CHECK_FALSE(report_of(run).check.value().passed);
  const auto rendered = [&](const char* format) {
    return run_walprobe({"render", saved, "--format", format}).out;
  };
  CHECK(rendered("junit") == read_file(outputs / "r.xml"));
  CHECK(contains(rendered("summary"), "Check        FAIL"));
  CHECK(contains(rendered("html"), "your limits?</small>No: "));
  CHECK(contains(rendered("prometheus"), "walprobe_check_passed"));
  CHECK(contains(run_walprobe({"check", saved}).err, "failed the limits that its run was given"));
}

TEST_CASE("size's page says which database it is for, and when it was made", "[size][untimed]") {
  const TempDirectory directory;
  write_file(directory / "shop.json",
             R"({"description": "Orders", "commits_per_second": 10, "page_writes_per_second": 5})");
  const auto today = [] { return std::string(trim(run_program({"date", "-u", "+%F"}).out)); };
  const std::string before = today();
  const std::string page = run_walprobe({"size", directory / "shop.json", "--format", "html"}).out;
  const std::string header = "<h1>Volume for shop.json</h1><p>Orders; estimated on ";
  CHECK((contains(page, header + before) || contains(page, header + today())));
  const std::string sent =
      run_walprobe({"size", directory / "shop.json", "--format", "html", "--anonymous"}).out;
  CHECK(contains(sent, "<h1>Volume for a database</h1><p>estimated on "));
}

TEST_CASE("an order from a capture with no whole checkpoint says that it is a guess",
          "[size][untimed]") {
  const std::string rates = R"({"commits_per_second": 300, "page_writes_per_second": 5)";
  const std::string short_capture = rates + R"(, "findings": [{"code": "no_whole_checkpoint",
      "severity": "warning", "message": "it was short"}]})";
  const auto sized = [](const std::string& workload, const char* format) {
    return checked_output(walprobe_command({"size", "-", "--format", format}), workload);
  };
  CHECK_FALSE(contains(sized(rates + "}", "summary"), "rough guess"));
  const std::string screen = sized(short_capture, "summary");
  CHECK(contains(screen, "Buy          Only a rough guess: "));
  CHECK(contains(screen, "Because      The capture saw no whole checkpoint"));
  CHECK_FALSE(contains(screen, "Enough for"));
  CHECK(contains(sized(short_capture, "conf"), "# these settings are a rough guess"));
}

TEST_CASE("settings come with what is left to do by hand", "[size][untimed]") {
  const TempDirectory directory;
  const std::string shop = source_directory() / "tests/fixtures/screens/shop.json";
  const Finished saved = run_walprobe(
      {"size", shop, "--output", directory / "91.conf", "--output", directory / "order.html"});
  CHECK(contains(saved.err, "91.conf; the server reads it on a reload, if it is in"));
  CHECK(contains(saved.err, "min_wal_size helps only once the WAL files exist"));
  CHECK(contains(read_file(directory / "order.html"), "<li>Set <code>min_wal_size = "));
}

}  // namespace
}  // namespace walprobe::testing
