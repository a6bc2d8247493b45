#include "checkpoint/schedule_parameters.hpp"

#include <fmt/core.h>

#include <variant>
#include <vector>
#include "base/errors.hpp"
#include "base/text.hpp"

namespace walprobe {
namespace {

using Parameters = ScheduleParameters;

struct ParameterRow {
  std::string_view name;
  std::variant<Seconds Parameters::*, double Parameters::*, std::uint64_t Parameters::*> member;
  double most = 1;  // For plain numbers.
};

constexpr std::array<ParameterRow, 12> kParameterRows{{
    {"completion_target", &Parameters::completion_target},
    {"nap", &Parameters::nap},
    {"smooth_threshold", &Parameters::smooth_threshold},
    {"smooth_margin", &Parameters::smooth_margin, 10},
    {"smooth_nap", &Parameters::smooth_nap},
    {"backoff_threshold", &Parameters::backoff_threshold},
    {"backoff_ratio", &Parameters::backoff_ratio, 10},
    {"backoff_limit", &Parameters::backoff_limit},
    {"spread_share", &Parameters::spread_share},
    {"spread_nap", &Parameters::spread_nap},
    {"chunk_size", &Parameters::chunk_bytes},
    {"file_size", &Parameters::file_bytes},
}};

void read_parameter(Seconds& to, std::string_view text, const ParameterRow& row) {
  to = parse_duration(text, row.name);
  if (to < 1ms || to > 1h)
    throw UsageError(fmt::format("{}: '{}' is out of range", row.name, text), "give 1ms to 1h");
}

void read_parameter(std::uint64_t& to, std::string_view text, const ParameterRow& row) {
  to = parse_size(text, row.name);
  if (to < kPageBytes)
    throw UsageError(fmt::format("{}: '{}' is under one page", row.name, text), "give 8kB or more");
}

void read_parameter(double& to, std::string_view text, const ParameterRow& row) {
  to = parse_number(text).value_or(-1);
  if (to < 0 || to > row.most) {
    throw UsageError(fmt::format("{}: '{}' is not valid", row.name, text),
                     fmt::format("give a number from 0 to {}", row.most));
  }
}

void shrink_parameter(Seconds& time, double scale) { time /= scale; }
void shrink_parameter(double& /*share*/, double /*scale*/) {}
void shrink_parameter(std::uint64_t& bytes, double scale) {
  const auto pages = static_cast<std::uint64_t>(static_cast<double>(bytes) / kPageBytes / scale);
  bytes = std::max<std::uint64_t>(pages, 1) * kPageBytes;
}

}  // namespace

void set_parameter(ScheduleParameters& parameters, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view wanted = trim(assignment.substr(0, equals));
  std::vector<std::string_view> known;
  for (const ParameterRow& row : kParameterRows) {
    known.push_back(row.name);
    if (row.name != wanted) continue;
    const std::string_view text =
        equals == std::string_view::npos ? "" : trim(assignment.substr(equals + 1));
    return std::visit([&](auto member) { read_parameter(parameters.*member, text, row); },
                      row.member);
  }
  throw UsageError(fmt::format("--schedule: '{}' is not a parameter", wanted),
                   suggest(wanted, known));
}

ScheduleParameters scaled_down(ScheduleParameters parameters, double scale) {
  for (const ParameterRow& row : kParameterRows) {
    std::visit([&](auto member) { shrink_parameter(parameters.*member, scale); }, row.member);
  }
  return parameters;
}

}  // namespace walprobe
