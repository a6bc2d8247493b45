#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "os/terminal/console.hpp"

namespace walprobe::cli {
namespace {

// The README opens with the same words.
constexpr const char* kAbout =
    "walprobe tells a PostgreSQL admin whether a Linux disk is safe and fast enough, what to set,\n"
    "what to buy, and whether the disk is why a server is slow. It tests the disk with a small\n"
    "database that makes the same system calls as the server, and claims no more than it "
    "measured.\n";

constexpr const char* kOverview =
    "Examples:\n"
    "  walprobe run /var/tmp --output report.json   # any directory on the disk to test\n"
    "  walprobe check report.json --max-p99 10ms\n"
    "  walprobe render report.json --format conf\n\n"
    "Exit status: 0 measured or passed; 1 unsafe, unusable, or a limit was not met;\n"
    "2 bad usage or input; 3 could not measure. `walprobe COMMAND --help` has the options.";

// CLI11's own list puts a colon after each heading, and ours are questions.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_subcommands(const CLI::App* app, CLI::AppFormatMode /*mode*/) const override {
    std::string text;
    std::string heading;
    for (const CLI::App* command : app->get_subcommands({})) {
      if (std::exchange(heading, command->get_group()) != command->get_group())
        text += "\n" + heading + "\n";
      text += fmt::format("  {:<15}{}\n", command->get_name(), command->get_description());
    }
    return text;
  }
};

CLI::callback_t each_value(Setter set) {
  return [set = std::move(set)](const CLI::results_t& values) {
    for (const std::string& value : values) set(value);
    return true;
  };
}

const CLI::App& innermost(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app : innermost(*chosen.front());
}

std::string full_name(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name()
                                     : full_name(*app.get_parent()) + " " + app.get_name();
}

std::vector<std::string> known_words(const CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& flag : option->get_lnames()) known.push_back("--" + flag);
  }
  return known;
}

[[noreturn]] void reject_usage(const CLI::App& top, const std::string& cause) {
  const CLI::App& app = innermost(top);
  const std::string help = "see `" + full_name(app) + " --help`";
  const std::vector<std::string> extras = top.remaining(true);
  if (extras.empty()) throw UsageError(cause, help);
  const std::string& word = extras.front();
  const std::vector<std::string> known = known_words(app);
  const auto near = nearest(word.substr(0, word.find('=')), {known.begin(), known.end()});
  throw UsageError("'" + word + "' is not expected here",
                   near ? "did you mean '" + std::string(*near) + "'?" : help);
}

}  // namespace

void Parser::argument(const std::string& name, const std::string& help, Setter set, Count count) {
  CLI::Option* added = app_.add_option(name, each_value(std::move(set)), help)->required();
  if (count == Count::many) added->expected(1, -1)->allow_extra_args();
}

void Parser::option(const std::string& flags, const std::string& value_name,
                    const std::string& help, Setter set, Count count) {
  CLI::Option* added = app_.add_option(flags, each_value(std::move(set)), help);
  added->type_name(value_name);
  if (count == Count::list) added->expected(1, -1)->allow_extra_args();
  added->multi_option_policy(count != Count::one ? CLI::MultiOptionPolicy::TakeAll
                                                 : CLI::MultiOptionPolicy::TakeLast);
}

void Parser::flag(const std::string& flags, const std::string& help, std::function<void()> set) {
  app_.add_flag_callback(flags, std::move(set), help);
}

void Parser::examples(const std::string& text) { app_.footer("Examples:\n" + text); }

void Parser::subcommand(const Command& command) {
  app_.require_subcommand(1);
  CLI::App* app = app_.add_subcommand(command.name, command.summary);
  app->group(command.heading)->footer("");
  Parser parser(*app, chosen_);
  if (const Action action = command.define(parser)) {
    app->callback([&chosen = chosen_, action] { chosen = action; });
  }
}

Exit dispatch(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app(kAbout, "walprobe");
  app.set_version_flag("--version", this_tool().described());
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer(kOverview);
  Action chosen;
  Parser parser(app, chosen);
  for (const Command& command : commands) parser.subcommand(command);
  // `help run` means `run --help`.
  std::vector<const char*> given(argv, argv + argc);
  if (given.size() > 1 && std::string_view(given[1]) == "help") {
    given.erase(given.begin() + 1);
    given.push_back("--help");
  }
  try {
    app.parse(argc, given.data());
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    os::print(text.str());
    return Exit::ok;
  } catch (const CLI::ParseError& error) {
    reject_usage(app, error.what());
  }
  return chosen();
}

}  // namespace walprobe::cli
