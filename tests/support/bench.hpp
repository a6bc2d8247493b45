// Benchmarks print what they measured beside the goal. A missed goal is a result, not a failure.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "base/text.hpp"
#include "os/terminal/console.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

// One row of a Markdown table: measure, result (with the peer's), goal, and whether it was met.
inline void print_result(std::string_view measure, std::string_view result, std::string_view goal,
                         bool met) {
  os::print(
      fmt::format("| {} | {} | {} | {} |\n", measure, result, goal, met ? "met" : "**missed**"));
}

// For a closer look, WALPROBE_KEEP names a directory that gets each workload and result.
inline std::optional<Path> kept_path(const std::string& name) {
  const char* directory = std::getenv("WALPROBE_KEEP");
  if (directory == nullptr) return std::nullopt;
  return Path(directory) / (join(split(name, '/'), "") + ".json");
}

inline void keep(const std::string& name, std::string_view json) {
  if (const auto path = kept_path(name)) write_file(*path, json);
}

inline std::optional<std::string> kept(const std::string& name) {
  const auto path = kept_path(name);
  return path && exists(*path) ? std::optional(read_file(*path)) : std::nullopt;
}

}  // namespace walprobe::testing
