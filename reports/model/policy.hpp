// Limits for a report, and how it fared against them. docs/gate.md describes both.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe {

struct Policy {
  std::optional<Micros> max_p99;
  std::optional<Micros> max_stall;
  std::optional<double> min_commits;
  std::optional<Verdict> min_durability;

  bool empty() const { return !max_p99 && !max_stall && !min_commits && !min_durability; }
  bool operator==(const Policy&) const = default;
};

// These throw a UsageError that names `what` or `source`.
Micros parse_time_limit(std::string_view text, const std::string& what);
double parse_rate_limit(std::string_view text, const std::string& what);
Policy read_policy(std::string_view bytes, const std::string& source);

// Only `pass` passes.
enum class LimitStatus { pass, fail, not_measured };
constexpr auto names_of(LimitStatus) { return names("pass", "fail", "not_measured"); }

struct LimitResult {
  std::string name;
  LimitStatus status = LimitStatus::not_measured;
  std::string measured;
  std::string allowed;
  std::string note;
  // For a limit on a figure. The unit is "us" or "per_second".
  std::optional<double> measured_value;
  std::optional<double> allowed_value;
  std::optional<std::string> unit;

  bool passed() const { return status == LimitStatus::pass; }
  void fields(auto& field) {
    field.required("name", name);
    field.required("status", status);
    field("measured", measured);
    field("allowed", allowed);
    field("measured_value", measured_value);
    field("allowed_value", allowed_value);
    field("unit", unit);
    field("note", note);
  }
};

// "max_p99: 8.2 ms, allowed at most 5 ms"
std::string describe(const LimitResult& limit);
// Those that did not pass, described.
std::vector<std::string> failures_of(const std::vector<LimitResult>& limits);

struct Check {
  std::string kind = "check";
  unsigned schema_version = kSchemaVersion;
  bool passed = false;
  std::string host;
  std::string path;
  bool default_policy = false;
  std::vector<LimitResult> limits;

  void fields(auto& field) {
    field.required("kind", kind);
    field.required("schema_version", schema_version);
    field.required("passed", passed);
    field("host", host);
    field("path", path);
    field("default_policy", default_policy);
    field("limits", limits);
  }
};

}  // namespace walprobe
