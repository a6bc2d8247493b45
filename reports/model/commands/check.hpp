// How a report fared against its limits. docs/gate.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/version.hpp"

namespace walprobe {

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
