#include "reports/import/log_timings.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/text.hpp"

namespace walprobe::importer {
namespace {

std::optional<double> number_after(std::string_view text, std::string_view label) {
  constexpr std::size_t kLongestNumber = 15;
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  text = text.substr(at + label.size(), kLongestNumber);
  return parse_number(text.substr(0, text.find_first_not_of("0123456789.")));
}

}  // namespace

std::optional<LoggedSpan> slow_commit_in(std::string_view text) {
  // Far more than any healthy disk takes, and what log_min_duration_statement is often set to.
  constexpr Seconds kSlowCommit = 100ms;
  constexpr std::string_view kLabel = "duration: ";
  constexpr std::size_t kLongestCommit = 24;
  const std::size_t colon = text.find(':', kLabel.size());
  if (colon == std::string_view::npos || text.size() - colon > kLongestCommit) return std::nullopt;
  const std::string statement = lower_case(trim(split(text.substr(colon + 1), ';').front()));
  constexpr auto kCommits =
      names("commit", "end", "commit transaction", "commit work", "end transaction");
  const std::string_view head = text.substr(0, colon);
  if (std::ranges::count(kCommits, statement) == 0 ||
      trim(text.substr(std::min(text.find(';'), text.size()))).size() > 1 ||
      (!head.ends_with(" statement") && head.find(" execute ") == std::string_view::npos))
    return std::nullopt;
  const Seconds length = 1ms * number_after(text, kLabel).value_or(0);
  return length >= kSlowCommit ? std::optional(LoggedSpan{.length = length}) : std::nullopt;
}

std::optional<LoggedSpan> short_interval_in(std::string_view text) {
  if (!text.starts_with("checkpoints are occurring too frequently")) return std::nullopt;
  return LoggedSpan{.length = Seconds(number_after(text, "(").value_or(0))};
}

std::optional<LoggedVacuum> vacuum_in(std::string_view onward) {
  if (!onward.starts_with("automatic ")) return std::nullopt;
  // A paste may lack this one's last lines, and go on with the next vacuum's.
  onward = onward.substr(0, onward.find("  automatic "));
  const std::size_t usage = onward.find("system usage: ");
  const std::size_t timings = onward.find("I/O timings: ");
  if (timings >= usage) return std::nullopt;
  const std::string_view own = onward.substr(0, usage);
  const LoggedVacuum vacuum{
      .elapsed = Seconds(number_after(onward.substr(own.size()), "elapsed: ").value_or(0)),
      .reading = 1ms * number_after(own.substr(timings), "read: ").value_or(0),
      .writing = 1ms * number_after(own.substr(timings), "write: ").value_or(0),
      .pages_read = number_after(own, " hits, ").value_or(0)};
  return vacuum.reading + vacuum.writing >= 1s ? std::optional(vacuum) : std::nullopt;
}

}  // namespace walprobe::importer
