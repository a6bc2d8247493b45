// Limits for a report, and how it fared against them. docs/gate.md describes both.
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

// The one ruling on a limit, which every format and exit code prints. Only `met` passes.
enum class LimitStatus { met, missed, unproven };
constexpr auto names_of(LimitStatus) { return names("pass", "fail", "not_measured"); }

struct LimitResult {
  std::string name;
  LimitStatus status = LimitStatus::unproven;
  std::string measured;
  std::string allowed;
  std::string note;
  // For a limit on a figure. The unit is "us", "per_second" or "times".
  std::optional<double> measured_value;
  std::optional<double> allowed_value;
  std::optional<std::string> unit;
  bool too_close = false;  // The figure's interval spans the limit. The status follows the figure.
  bool too_few_samples = false;      // It was not measured, but would be in a longer run.
  std::optional<std::string> proof;  // If it is unproven, what would prove it.

  bool passed() const { return status == LimitStatus::met; }
};

// "max_p99: 8.2 ms, allowed at most 5 ms (in a checkpoint)"
std::string describe(const LimitResult& limit);
// A description of each limit that did not pass.
std::vector<std::string> failures_of(const std::vector<LimitResult>& limits);

struct Check {
  std::string kind = "check";
  unsigned schema_version = kSchemaVersion;
  bool passed = false;
  std::string host;
  std::string path;
  bool default_policy = false;
  std::vector<LimitResult> limits;
};

}  // namespace walprobe
