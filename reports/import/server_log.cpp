#include "reports/import/server_log.hpp"

#include <algorithm>
#include <utility>

#include "base/names.hpp"
#include "postgres/checkpoint_line.hpp"
#include "reports/import/log_timings.hpp"
#include "reports/import/log_troubles.hpp"

namespace walprobe::importer {
namespace {

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

// In every language, a checkpoint's last line has a percentage and then a row of figures.
bool is_translated_completion(std::string_view text) {
  const std::size_t percent = text.find('%');
  return percent != std::string_view::npos && has(text.substr(percent), "WAL") &&
         std::ranges::count_if(text.substr(percent),
                               [](char letter) { return letter == '=' || letter == ':'; }) >= 6;
}

// Among lines with the same time: a checkpoint's start comes before its own end.
auto rank_of(const LoggedCheckpoint& line) {
  return std::tuple(line.complete, line.pages, line.total);
}
auto rank_of(const LoggedTrouble& line) { return std::tie(line.kind, line.message); }
auto rank_of(const RecoveryStep& line) { return line.kind; }
auto rank_of(const LoggedSpan& line) { return line.length; }
auto rank_of(const LoggedVacuum& line) { return line.reading; }

}  // namespace

void LogReader::read(const std::string& source, const std::function<void(const Take&)>& supply) {
  second_pass_ = last_clock_ = std::nullopt;
  going_forward_ = false;
  LogMessages messages(source, [this](const LogMessage& message) { read_message(message); });
  supply([&](std::string_view piece) { messages.feed(piece); });
  log_.unread_lines += messages.finish();
  keep_trouble();
}

// A clock without a zone steps back within one hour of a night, when summer time ends.
std::optional<LogTime> LogReader::time_of(const LogMessage& message) {
  using namespace std::chrono;
  auto time = message.time();
  if (time) missing_year_.note(*time);
  if (!time || time->zone != LogTime::Zone::absent) return time;
  const hours hour = floor<hours>(time->clock);
  const auto month = unsigned(year_month_day(sys_days(floor<days>(hour))).month());
  if (going_forward_ && time->clock + 1min < *last_clock_ && *last_clock_ < hour + 1h &&
      hour % 24h <= 3h && (month == 3 || month == 4 || month == 10 || month == 11)) {
    second_pass_ = hour;
    if (std::ranges::count(repeated_hours_, hour) == 0) repeated_hours_.emplace_back(hour);
  }
  if (last_clock_ != time->clock) going_forward_ = last_clock_ && *last_clock_ < time->clock;
  last_clock_ = time->clock;
  if (second_pass_ == hour) time->instant += 1h;
  return time;
}

void LogReader::keep(auto& lines, auto line) {
  // A year of checkpoints at the default pace.
  constexpr std::ptrdiff_t kMostLines = 210'000;
  lines.push_back(std::move(line));
  if (std::ssize(lines) < kMostLines * 5 / 4) return;
  std::ranges::stable_sort(lines, {}, &decltype(line)::time);
  log_.dropped_lines += lines.size() - kMostLines;
  lines.erase(lines.begin(), lines.end() - kMostLines);
}

bool LogReader::read_checkpoint(const LogMessage& message) {
  constexpr std::size_t kLongestCheckpoint = 600;
  const bool restartpoint = message.text.starts_with("restartpoint");
  if (!restartpoint && !message.text.starts_with("checkpoint")) return false;
  const std::string_view rest = message.onward.substr(restartpoint ? 12 : 10, kLongestCheckpoint);
  std::string text = postgres::squeezed(rest);
  text.resize(std::min(text.size(), text.find("point")));
  std::optional<LoggedCheckpoint> line;
  if (text.starts_with("complete:")) {
    line = postgres::read_completion(text);
    log_.before_version_12 |= has(text, "transactionlogfile");
    log_.since_version_12 |= has(text, ",redolsn=");
  } else if (text.starts_with("starting:")) {
    std::string_view flags = rest.substr(rest.find(':') + 1);
    flags.remove_prefix(std::min(flags.find_first_not_of(" \r\n>"), flags.size()));
    text = postgres::squeezed(
        flags.substr(0, flags.find_first_not_of("abcdefghijklmnopqrstuvwxyz- \xA0")));
    line = {.forced_by_wal = has(text, "wal") || has(text, "xlog"), .timed = has(text, "time")};
    log_.before_version_12 |= has(text, "xlog");
    log_.since_version_12 |= has(text, "wal");
  }
  if (!line) return false;
  line->restartpoint = restartpoint;
  line->time = time_of(message);
  keep(log_.checkpoints, *line);
  return true;
}

// A DETAIL has the reason for the message before it, which gives the time and the severity.
void LogReader::read_trouble(const LogMessage& message) {
  std::optional<LoggedTrouble> trouble = trouble_in(message);
  if (trouble && last_trouble_ && message.level == LogMessage::Level::detail) {
    trouble->time = last_trouble_->time;
    trouble->panic = last_trouble_->panic;
  } else {
    keep_trouble();
    if (trouble) trouble->time = time_of(message);
  }
  last_trouble_ = std::move(trouble);
}

// A failing disk fills a log with its complaints, of a few kinds in turn.
void LogReader::keep_trouble() {
  constexpr Seconds kSameEpisode = 10min;
  if (!last_trouble_) return;
  const LoggedTrouble trouble = *std::exchange(last_trouble_, std::nullopt);
  log_.has_messages = true;
  auto& troubles = log_.troubles;
  for (LoggedTrouble& earlier :
       std::span(troubles).last(std::min<std::size_t>(troubles.size(), 8))) {
    if (earlier.kind != trouble.kind || earlier.panic != trouble.panic) continue;
    const Seconds since = earlier.time && trouble.time ? *trouble.time - *earlier.time : 0s;
    if (since < 0s || since > earlier.length + (trouble.panic ? 1s : kSameEpisode)) continue;
    earlier.length = std::max(earlier.length, since);
    return;
  }
  keep(troubles, trouble);
}

bool LogReader::read_timing(const LogMessage& message) {
  const auto kept = [&](auto line, auto& lines) {
    if (!line || message.level != LogMessage::Level::log || message.is_quoted()) return false;
    line->time = time_of(message);
    keep(lines, *line);
    return true;
  };
  if (message.text.starts_with("duration: ")) {
    kept(slow_commit_in(message.text), log_.slow_commits);
    return true;
  }
  return kept(short_interval_in(message.text), log_.short_intervals) ||
         kept(vacuum_in(message.onward), log_.vacuums);
}

void LogReader::read_message(const LogMessage& message) {
  using enum LogMessage::Level;
  const std::string_view text = message.text;
  log_.has_messages |= message.level != absent;
  // Syslog numbers a DETAIL as it does the further parts of a long statement.
  const bool explains_trouble = message.level == detail && last_trouble_;
  if (message.level == remark || read_timing(message) ||
      starts_with_any(text, {"statement: ", "execute ", "AUDIT: "}) ||
      (!explains_trouble && message.is_quoted())) {
    if (last_trouble_) keep_trouble();
    return;
  }
  log_.translated |= message.level == foreign;
  log_.since_version_12 |= text.starts_with("starting PostgreSQL ");
  read_trouble(message);
  if (message.level == problem || message.level == panic || message.level == detail) return;
  if (auto step = message.level == log ? recovery_step_in(text) : std::nullopt) {
    step->time = time_of(message);
    return keep(steps_, *step);
  }
  const std::uint64_t lookalikes = checkpoint_lookalikes(message.line);
  if (message.level != foreign && read_checkpoint(message)) {
    log_.unread_lines += std::max<std::uint64_t>(lookalikes, 1) - 1;
  } else if (!has(text, "buffers (") && is_translated_completion(text)) {
    log_.translated = true;
    ++log_.unread_lines;
  } else {
    log_.unread_lines += std::max(lookalikes, checkpoint_lookalikes(text));
  }
}

void LogReader::put_in_order(auto& lines) const {
  for (auto& line : lines) {
    if (!line.time) continue;
    if (line.time->zone == LogTime::Zone::absent)
      line.time->instant += 1h * std::ranges::count_if(repeated_hours_, [&](Seconds hour) {
                              return line.time->clock >= hour + 1h;
                            });
    line.time = missing_year_.placed(*line.time);
  }
  std::ranges::stable_sort(lines, [](const auto& one, const auto& other) {
    return one.time != other.time ? one.time < other.time
                                  : one.time && rank_of(one) < rank_of(other);
  });
  const auto repeats = std::ranges::unique(
      lines, [](const auto& one, const auto& other) { return one.time && one == other; });
  lines.erase(repeats.begin(), repeats.end());
}

ServerLog LogReader::finish() {
  put_in_order(log_.checkpoints);
  put_in_order(log_.troubles);
  put_in_order(log_.slow_commits);
  put_in_order(log_.short_intervals);
  put_in_order(log_.vacuums);
  put_in_order(steps_);
  log_.recoveries = recoveries_of(steps_);
  return std::move(log_);
}

}  // namespace walprobe::importer
