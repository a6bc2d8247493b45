// The commands and flags that the binary's own --help lists.
#pragma once

#include <map>
#include <set>

#include "base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

using Words = std::set<std::string>;

// For each command, the flags and subcommands that its help lists.
inline void collect_help(const Arguments& command, std::map<Arguments, Words>& found) {
  Arguments asking = command;
  asking.emplace_back("--help");
  const std::string help = run_walprobe(asking).out;
  Words& offered = found[command];
  std::string_view heading;
  for (const std::string_view line : split(help, '\n')) {
    if (!line.starts_with("  ")) heading = line;
    if (!line.starts_with("  ") || line.starts_with("   ")) continue;
    const std::string first(words(line).at(0));
    if (heading == "Options:") {
      for (const std::string_view flag : split(first, ',')) offered.emplace(flag);
    } else if (heading == "Commands:" || heading.ends_with('?')) {
      offered.insert(first);
      asking.back() = first;
      collect_help(asking, found);
    }
  }
}

inline std::map<Arguments, Words> all_help() {
  std::map<Arguments, Words> found;
  collect_help({}, found);
  REQUIRE(found.at({"run"}).contains("--postgres"));
  REQUIRE(found.at({"powercut", "verify"}).contains("--acks"));
  // Its help is the real tool's single line.
  found.at({"pg_test_fsync"}) = {"-f", "--filename", "-s",    "--secs-per-test",
                                 "-V", "--version",  "--help"};
  return found;
}

}  // namespace walprobe::testing
