#include "reports/model/commands/policy.hpp"

#include <fmt/core.h>

namespace walprobe {
namespace {

double parse_rate_limit(std::string_view text, const std::string& what) {
  return parse_rate(text, what, 0, 1e15);
}

template <auto member, auto parse>
void set_limit(Policy& policy, std::string_view text, const std::string& what) {
  policy.*member = parse(text, what);
}

// "20ms" for the worst row, or "idle=2ms,checkpoint=20ms", or both.
void set_p99_limits(Policy& policy, std::string_view text, const std::string& what) {
  policy.max_p99.reset();
  policy.max_row_p99.clear();
  // Without a row's name, a comma is probably a decimal comma, so do not split on it.
  for (const std::string_view part :
       text.find('=') == std::string_view::npos ? std::vector{text} : split(text, ',')) {
    const std::size_t equals = part.find('=');
    if (equals == std::string_view::npos) {
      policy.max_p99 = parse_time_limit(part, what);
    } else if (!policy.max_row_p99
                    .emplace(parse_name<Load>(trim(part.substr(0, equals)), what),
                             parse_time_limit(part.substr(equals + 1), what))
                    .second) {
      throw UsageError(fmt::format("{}: '{}' names a row twice", what, text), "remove one");
    }
  }
}

constexpr std::array kLimitOptions{
    LimitOption{
        "max_p99", "TIME",
        "Fail if the load probe's worst p99 exceeds TIME; or per row, as idle=2ms,checkpoint=20ms",
        set_p99_limits},
    LimitOption{"max_sync_p99", "TIME", "Fail if the p99 of a sync on the idle disk exceeds TIME",
                set_limit<&Policy::max_sync_p99, parse_time_limit>},
    LimitOption{"max_read_latency", "TIME",
                "Fail if one cold read takes longer than TIME, on average",
                set_limit<&Policy::max_read_latency, parse_time_limit>},
    LimitOption{"min_capacity", "N", "Fail if the capacity is under N commits a second",
                set_limit<&Policy::min_capacity, parse_rate_limit>},
    LimitOption{"min_headroom", "N",
                "Fail if the capacity is under N times the workload's own rate",
                set_limit<&Policy::min_headroom, parse_headroom>},
    LimitOption{"max_recovery", "TIME",
                "Fail if a restart after a crash would take longer than TIME",
                set_limit<&Policy::max_recovery, parse_time_limit>},
    LimitOption{"max_stall", "TIME", "Fail if any commit waited longer than TIME",
                set_limit<&Policy::max_stall, parse_time_limit>},
    LimitOption{"min_commits", "N", "Fail if one client gets under N commits a second",
                set_limit<&Policy::min_commits, parse_rate_limit>},
    LimitOption{"min_durability", "VERDICT",
                "Fail if durability is below VERDICT: suspect, unverified or consistent",
                set_limit<&Policy::min_durability, parse_name<Verdict>>},
};

}  // namespace

double parse_rate(std::string_view text, const std::string& what, double least, double most) {
  std::string_view number = trim(text);
  if (number.ends_with("/s")) number.remove_suffix(2);
  const auto rate = parse_number(number);
  if (rate >= least && rate <= most) return *rate;
  throw UsageError(fmt::format("{}: '{}' is not a rate", what, text),
                   rate >= 0 ? fmt::format("give a number from {} to {:.0f}", least, most)
                             : "give commits a second as a plain number, such as 500");
}

Micros parse_time_limit(std::string_view text, const std::string& what) {
  // Taken as seconds, "5" would let nearly anything pass.
  if (parse_number(trim(text))) {
    throw UsageError(fmt::format("{}: '{}' has no unit", what, text),
                     "write it like 500us, 5ms, 1s or 2min");
  }
  return parse_duration(text, what);
}

double parse_headroom(std::string_view text, const std::string& what) {
  std::string_view number = trim(text);
  if (number.ends_with('x')) number.remove_suffix(1);
  if (const auto times = parse_number(number); times > 0) return *times;
  throw UsageError(fmt::format("{}: '{}' is not a valid headroom", what, text),
                   "give a multiple of your workload's commit rate, such as 2");
}

std::span<const LimitOption> limit_options() { return kLimitOptions; }

}  // namespace walprobe
