#include "cli/commands/pg_test_fsync.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <array>
#include <limits>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"
#include "probes/peers/pg_test_fsync.hpp"

namespace walprobe::cli {
namespace {

constexpr const char* kToolName = "pg_test_fsync";

struct FsyncTestOptions {
  std::string path = "./pg_test_fsync.out";
  unsigned seconds = 5;
};

void print_tool_error(std::string_view message) {
  os::print_error(fmt::format("{}: error: {}\n", kToolName, printable(message)));
}

std::nullopt_t hint_at_help() {
  os::print_error(fmt::format("{0}: hint: Try \"{0} --help\" for more information.\n", kToolName));
  return std::nullopt;
}

// Null after an error, which it has printed.
std::optional<FsyncTestOptions> read_tool_options(std::vector<char*> arguments) {
  constexpr unsigned kMostSeconds = std::numeric_limits<unsigned>::max();
  constexpr std::array<option, 3> kLongOptions{{{"filename", required_argument, nullptr, 'f'},
                                                {"secs-per-test", required_argument, nullptr, 's'},
                                                {}}};
  const int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  FsyncTestOptions options;
  for (int letter = 0; (letter = ::getopt_long(count, arguments.data(), "f:s:", kLongOptions.data(),
                                               nullptr)) != -1;) {
    if (letter == 'f') {
      options.path = optarg;
      continue;
    }
    if (letter != 's') return hint_at_help();
    const std::string_view text = trim(optarg);
    const auto seconds = parse_unsigned(text.substr(text.starts_with('+') ? 1 : 0));
    if (!seconds || *seconds > kMostSeconds) {
      print_tool_error("invalid argument for option --secs-per-test");
      return hint_at_help();
    }
    if (*seconds == 0) {
      print_tool_error(fmt::format("--secs-per-test must be in range 1..{}", kMostSeconds));
      return std::nullopt;
    }
    options.seconds = static_cast<unsigned>(*seconds);
  }
  if (optind == count) return options;
  print_tool_error(fmt::format("too many command-line arguments (first is \"{}\")",
                               arguments[static_cast<std::size_t>(optind)]));
  return hint_at_help();
}

int run_tool(std::span<const char* const> given) {
  const std::string_view first = given.empty() ? "" : given.front();
  if (first == "--help" || first == "-?") {
    os::print("Usage: pg_test_fsync [-f FILENAME] [-s SECS-PER-TEST]\n");
    return 0;
  }
  if (first == "--version" || first == "-V") {
    os::print(fmt::format("pg_test_fsync (walprobe) {}\n", this_tool().version));
    return 0;
  }
  // getopt reorders the pointers, but leaves the text alone.
  std::vector<char*> arguments{const_cast<char*>(kToolName)};
  for (const char* argument : given) arguments.push_back(const_cast<char*>(argument));
  const auto options = read_tool_options(std::move(arguments));
  if (!options) return 1;
  os::catch_interrupts();
  probes::print_fsync_tests(options->path, options->seconds);
  return 0;
}

}  // namespace

std::optional<int> run_as_pg_test_fsync(int argc, const char* const* argv) {
  const std::span<const char* const> all(argv, static_cast<std::size_t>(argc));
  const std::string_view program = all.empty() ? "" : all[0];
  const bool linked = program.substr(program.rfind('/') + 1) == kToolName;
  if (!linked && (all.size() < 2 || all[1] != std::string_view(kToolName))) return std::nullopt;
  try {
    return run_tool(all.subspan(linked ? 1 : 2));
  } catch (const Interrupted&) {
    os::print("\n");
  } catch (const MeasureError& error) {
    print_tool_error(error.what());
  }
  return 1;
}

// This only lists the command in --help: main calls run_as_pg_test_fsync before the parser runs.
Action define_pg_test_fsync(Parser& /*parser*/) {
  return []() -> Exit {
    throw UsageError("pg_test_fsync must be the first argument",
                     "see `walprobe pg_test_fsync --help`");
  };
}

}  // namespace walprobe::cli
