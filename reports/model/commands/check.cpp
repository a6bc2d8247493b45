#include "reports/model/commands/check.hpp"

#include <fmt/core.h>

namespace walprobe {

std::string describe(const LimitResult& limit) {
  std::string text = fmt::format("{}: {}, allowed {}", limit.name, limit.measured, limit.allowed);
  if (limit.too_close) text += ", within noise";
  if (limit.status == LimitStatus::unproven) text += ", unproven";
  if (!limit.note.empty()) text += " (" + limit.note + ")";
  return limit.proof ? text + "; to prove it, " + *limit.proof : text;
}

std::vector<std::string> failures_of(const std::vector<LimitResult>& limits) {
  std::vector<std::string> failures;
  for (const LimitResult& limit : limits) {
    if (!limit.passed()) failures.push_back(describe(limit));
  }
  return failures;
}

}  // namespace walprobe
