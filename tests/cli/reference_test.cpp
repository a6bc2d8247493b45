// The reference pages are made from the tables in the code. `./dev docs` rewrites them.
#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/render.hpp"
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"
#include "reports/model/findings.hpp"
#include "tests/cli/help.hpp"
#include "tests/cli/reference.hpp"
#include "tests/support/input_variants.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::testing {
namespace {

constexpr const char* kMadeBy =
    "<!-- `./dev docs` makes this page from the tables in the code. -->\n";

std::string with_all(const std::string& text, std::string_view from, std::string_view to) {
  return contains(text, from) ? replaced(text, from, to) : text;
}

struct CommandHelp {
  std::string name;
  std::string summary;
  std::string usage;
  std::vector<std::pair<std::string, std::string>> options;
  std::vector<std::string> examples;
};

CommandHelp help_of(Arguments command) {
  CommandHelp help{join(command, " ")};
  command.emplace_back("--help");
  const std::string text = run_walprobe(command).out;
  std::string_view heading;
  for (const std::string_view line : split(text, '\n')) {
    if (help.summary.empty()) help.summary = line;
    if (line.starts_with("Usage: ")) help.usage = line.substr(7);
    if (!line.starts_with("  ")) heading = line;
    if (!line.starts_with("  ") || line.starts_with("  -h,")) continue;
    const std::size_t gap = std::min(line.find("  ", 2), line.size());
    if (heading == "Examples:") {
      help.examples.emplace_back(trim(line));
    } else if (line.starts_with("   ")) {  // After an option that is too long for its column.
      help.options.back().second += trim(line);
    } else {
      help.options.emplace_back(
          with_all(with_all(std::string(trim(line.substr(0, gap))), " REQUIRED", ""), ",-", ", -"),
          trim(line.substr(gap)));
    }
  }
  return help;
}

std::vector<CommandHelp> all_commands() {
  std::vector<CommandHelp> commands;
  for (const auto& [command, offered] : all_help()) {
    // pg_test_fsync's help is that tool's single line.
    if (!command.empty() && command != Arguments{"pg_test_fsync"})
      commands.push_back(help_of(command));
  }
  std::ranges::rotate(commands, std::ranges::find(commands, "run", &CommandHelp::name));
  return commands;
}

std::string versions_of(const SettingRow& row) {
  if (row.last_major != UINT_MAX) return fmt::format("{} to {}", row.first_major, row.last_major);
  return row.first_major > 0 ? fmt::format("From {}", row.first_major) : "All";
}

std::string settings_section() {
  std::string section =
      "\n## Settings\n\n`-c` and `--settings-from` take these, as postgresql.conf spells them. "
      "Only those marked as advised\ncan reach a config file, and only for a version that has "
      "them. walprobe syncs even with `fsync=off`.\n\n"
      "| Setting | Versions | Default | Unit | A change needs | Advised | Captured |\n"
      "|---|---|---|---|---|---|---|\n";
  for (const SettingRow& row : setting_table()) {
    if (!row.is_settable()) continue;
    section += fmt::format("| `{}` | {} | {} | {} | {} | {} | {} |\n", row.name, versions_of(row),
                           show_setting({}, row.name), row.syntax.unit, name(row.applies_at),
                           row.is(SettingRow::kAdvised) ? "Yes" : "",
                           row.is(SettingRow::kCaptured) ? "Yes" : "");
  }
  return section;
}

std::string options_page(const std::vector<CommandHelp>& commands) {
  std::string page =
      fmt::format("# Commands and options\n\n{}\n{}", kMadeBy,
                  "Sizes are powers of 1024 however they are spelt: `16MB`, `16MiB`, `16m`. "
                  "Durations take `us`, `ms`, `s`, `min` and `h`.\n"
                  "[`pg_test_fsync`](pg_test_fsync.md) has that tool's own flags.\n");
  for (const CommandHelp& command : commands) {
    page += fmt::format("\n## {}\n\n{}: `{}`\n\n| Option | Meaning |\n|---|---|\n", command.name,
                        command.summary, command.usage);
    for (const auto& [option, meaning] : command.options)
      page += fmt::format("| `{}` | {} |\n", option, meaning);
  }
  return page + settings_section();
}

std::string man_page(const std::vector<CommandHelp>& commands) {
  const auto roff = [](const std::string& text) {
    return "\\&" + with_all(with_all(text, "\\", "\\e"), "-", "\\-");
  };
  std::string body;
  for (const CommandHelp& command : commands) {
    body += fmt::format(".SS {}\n{}.\n.PP\n\\fB{}\\fR\n", command.name, roff(command.summary),
                        roff(command.usage));
    for (const auto& [option, meaning] : command.options)
      body += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(option), roff(meaning));
    if (!command.examples.empty()) body += ".PP\n.EX\n";
    for (const std::string& example : command.examples) body += roff(example) + "\n";
    if (!command.examples.empty()) body += ".EE\n";
  }
  return replaced(read_file(source_directory() / "src/packaging/walprobe.1.in"), "@COMMANDS@",
                  body);
}

std::string findings_page() {
  std::string page = fmt::format(
      "# Findings\n\n{}\n{}", kMadeBy,
      "Each finding has a stable `code`, which scripts should match on. `critical` means that data "
      "is at risk or that the server\n"
      "would fail, `warning` that something needs a decision, and `info` that a figure has a limit "
      "worth knowing. `compare` also\n"
      "repeats each critical finding of the new report, as a warning if the old one had it too.\n");
  for (const Topic topic : all_values<Topic>()) {
    page += fmt::format("\n## {}\n\n| Code | Severity | Meaning | Cure |\n|---|---|---|---|\n",
                        name(topic));
    for (const FindingKind& kind : kFindingKinds) {
      if (kind.topic == topic)
        page += fmt::format("| `{}` | {} | {} | {} |\n", kind.code, name(kind.severity),
                            kind.meaning, kind.cure);
    }
  }
  return page;
}

// The table goes between two marks in a page that is otherwise written.
std::string formats_page() {
  const std::string mark = "<!-- `./dev docs` makes this table. -->\n";
  std::string table = "\n| Format | Extensions | For | Also from |\n|---|---|---|---|\n";
  for (const formats::Format format : formats::report_formats()) {
    std::vector<std::string> others;
    for (const auto& [command, offered] : {std::pair{"`watch`", formats::watch_formats()},
                                           {"`diagnose`", formats::diagnosis_formats()},
                                           {"`check`", formats::check_formats()},
                                           {"`compare`", formats::comparison_formats()},
                                           {"`summarize`", formats::fleet_formats()},
                                           {"`capture`", formats::workload_formats()},
                                           {"`size`", formats::sizing_formats()}}) {
      if (std::ranges::count(offered, format) > 0) others.emplace_back(command);
    }
    table += fmt::format("| `{}` | `{}` | {} | {} |\n", name(format),
                         join(formats::extensions_of(format), " "), formats::purpose_of(format),
                         join(others, ", "));
  }
  return page_with("formats.md", mark, table);
}

Path screens_directory() { return source_directory() / "tests/fixtures/screens"; }

// No command prints a stored diagnosis or workload, so they are drawn here as their commands draw
// them.
std::string screen_of_result(const std::string& kind, const std::string& file) {
  const std::string json = read_file(screens_directory() / file);
  if (kind == "diagnosis")
    return formats::render(codec::read_json<Diagnosis>(json, file, kind), formats::Format::summary);
  return formats::render(read_workload(json, file), formats::Format::summary);
}

// A mark is a command to run among the stored results, or `stored KIND FILE`.
std::string screen_of(const std::string& mark) {
  if (const auto parts = words(mark); parts.at(0) == "stored")
    return screen_of_result(std::string(parts.at(1)), std::string(parts.at(2)));
  const Finished run = run_program({"env", "BINARY=" + built_program(), "bash", "-c",
                                    R"(walprobe() { "$BINARY" "$@"; }; )" + mark},
                                   "", screens_directory());
  CAPTURE(mark, run.err);
  REQUIRE_FALSE(run.out.empty());
  return run.out;
}

// Each screen follows a mark that says how it is made.
std::string with_screens(std::string page) {
  constexpr std::string_view kMark = "<!-- screen: ";
  for (std::size_t at = 0; (at = page.find(kMark, at)) != std::string::npos;) {
    at += kMark.size();
    const std::string screen = screen_of(page.substr(at, page.find(" -->", at) - at));
    const std::size_t fence = page.find("```text\n", at);
    REQUIRE(fence != std::string::npos);
    const std::size_t start = page.find('\n', fence) + 1;
    page.replace(start, page.find("```", start) - start, screen);
  }
  return page;
}

TEST_CASE("the manual's screens are what the stored results give", "[reference][untimed]") {
  std::vector<Path> pages{"../README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(source_directory() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path().filename());
  }
  for (const Path& page : pages) {
    const std::string text = read_file(source_directory() / "docs" / page);
    check_page_is_current(page, with_screens(text));
    INFO(page << " has a screen with no mark before it");
    CHECK_FALSE(contains(with_all(text, " -->\n```text", ""), "```text"));
  }
}

TEST_CASE("each advised setting takes one line of a default screen", "[reference][untimed]") {
  for (const char* command :
       {"walprobe render default.json --format summary",
        "walprobe render healthy.json --format summary", "walprobe size shop.json"}) {
    const std::string screen = screen_of(command);
    CAPTURE(screen);
    REQUIRE(contains(screen, " = "));
    bool follows_a_setting = false;
    for (const std::string_view line : split(screen, '\n')) {
      if (follows_a_setting) CHECK_FALSE(line.starts_with("   "));
      follows_a_setting = contains(std::string(line), " = ") && !line.starts_with("   ");
    }
  }
}

TEST_CASE("the reference pages are current", "[reference][untimed]") {
  const std::vector<CommandHelp> commands = all_commands();
  check_page_is_current("options.md", options_page(commands));
  check_page_is_current("walprobe.1", man_page(commands));
  check_page_is_current("findings.md", findings_page());
  check_page_is_current("formats.md", formats_page());
}

}  // namespace

}  // namespace walprobe::testing
