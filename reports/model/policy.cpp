#include "reports/model/policy.hpp"

#include <fmt/core.h>

#include "reports/model/json.hpp"

namespace walprobe {
namespace {

// The keys are the flags' names, and times are written as on the command line.
struct PolicyFile {
  std::string kind;
  unsigned schema_version = kSchemaVersion;
  std::string description;
  std::optional<std::string> max_p99;
  std::optional<std::string> max_stall;
  std::optional<double> min_commits;
  std::optional<Verdict> min_durability;

  void fields(auto& field) {
    field("max_p99", max_p99);
    field("max_stall", max_stall);
    field("min_commits", min_commits);
    field("min_durability", min_durability);
    field("description", description);
    field("kind", kind);
    field("schema_version", schema_version);
  }
};

}  // namespace

Micros parse_time_limit(std::string_view text, const std::string& what) {
  // Taken as seconds, "5" would let nearly anything pass.
  if (parse_number(trim(text))) {
    throw UsageError(fmt::format("{}: '{}' has no unit", what, text),
                     "write it like 500us, 5ms or 1s");
  }
  return parse_duration(text, what);
}

double parse_rate_limit(std::string_view text, const std::string& what) {
  std::string_view number = trim(text);
  if (number.ends_with("/s")) number.remove_suffix(2);
  if (const auto rate = parse_number(number); rate && *rate >= 0) return *rate;
  throw UsageError(fmt::format("{}: '{}' is not a rate", what, text),
                   "give commits a second as a plain number, such as 500");
}

Policy read_policy(std::string_view bytes, const std::string& source) {
  PolicyFile file;
  codec::read_slot(bytes, codec::slot_of(file), {source, "policy", true});
  Policy policy{.min_durability = file.min_durability};
  if (file.max_p99) policy.max_p99 = parse_time_limit(*file.max_p99, source + ": max_p99");
  if (file.max_stall) policy.max_stall = parse_time_limit(*file.max_stall, source + ": max_stall");
  if (file.min_commits)
    policy.min_commits =
        parse_rate_limit(fmt::format("{}", *file.min_commits), source + ": min_commits");
  if (policy.empty()) {
    throw UsageError(source + " sets no limit",
                     "give one of max_p99, max_stall, min_commits and min_durability");
  }
  return policy;
}

std::string describe(const LimitResult& limit) {
  return fmt::format("{}: {}, allowed {}", limit.name, limit.measured, limit.allowed);
}

std::vector<std::string> failures_of(const std::vector<LimitResult>& limits) {
  std::vector<std::string> failures;
  for (const LimitResult& limit : limits) {
    if (!limit.passed()) failures.push_back(describe(limit));
  }
  return failures;
}

}  // namespace walprobe
