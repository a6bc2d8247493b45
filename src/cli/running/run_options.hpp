// The options of `run` that say what to measure.
#pragma once

#include "cli/parser.hpp"
#include "cli/pg_version.hpp"
#include "reports/model/report.hpp"

namespace walprobe::cli {

// These throw UsageError.
// Applies "NAME=VALUE", as given to -c.
// Returns the setting's name.
std::string apply_assignment(Settings& settings, const std::string& assignment);
// Parses a duration from 100 ms to 30 days.
Seconds time_within(Given given);
// Parses a time with a unit, up to a second.
Micros latency_within(Given given, Micros least);

struct RunArguments {
  // The parser keeps a reference to this object, so it must not move.
  void declare(Parser& parser);
  RunRecord resolve() const;

  RunOptions options;
  std::vector<std::string> probes;
  std::vector<std::string> assignments;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> max_size_bytes;
  PgVersion version;
  bool with_postgres = false;
};

}  // namespace walprobe::cli
