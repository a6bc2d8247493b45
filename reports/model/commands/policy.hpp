// Limits for a report. docs/gate.md describes them.
#pragma once

#include <map>

#include "reports/model/report.hpp"

namespace walprobe {

struct Policy {
  std::optional<Micros> max_p99;
  std::optional<Micros> max_stall;
  std::optional<double> min_commits;
  std::optional<Verdict> min_durability;
  std::map<Load, Micros> max_row_p99;
  std::optional<Micros> max_sync_p99;
  std::optional<double> min_capacity;
  std::optional<double> min_headroom;
  std::optional<Micros> max_recovery;
  std::optional<Micros> max_read_latency;

  bool operator==(const Policy&) const = default;
  bool empty() const { return *this == Policy{}; }
};

// These throw a UsageError that names `what`.
double parse_rate(std::string_view text, const std::string& what, double least, double most);
Micros parse_time_limit(std::string_view text, const std::string& what);

double parse_headroom(std::string_view text, const std::string& what);

// A limit, as a key of a policy file. Its flag is the same, with dashes.
struct LimitOption {
  const char* key;
  const char* value;  // "N" is a number in a policy file. Anything else is a string.
  const char* help;
  // Throws a UsageError that names `what`.
  void (*set)(Policy& policy, std::string_view text, const std::string& what);
};
std::span<const LimitOption> limit_options();

}  // namespace walprobe
