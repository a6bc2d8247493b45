#include "reports/import/server_log.hpp"

#include <algorithm>
#include <utility>

#include "base/names.hpp"
#include "postgres/checkpoint_line.hpp"

namespace walprobe::importer {
namespace {

using TroubleKind = LoggedTrouble::Kind;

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

// The system's own words end the message, so nothing that a user named can pose as them.
std::optional<TroubleKind> trouble_in(std::string_view text) {
  if (text.starts_with("checkpoints are occurring too frequently"))
    return TroubleKind::frequent_checkpoints;
  if (starts_with_any(text, {"invalid page in block ", "page verification failed",
                             "could not locate a valid checkpoint record",
                             "could not access status of transaction"}))
    return TroubleKind::damage;
  if (!text.starts_with("could not ") || has(text, "shared memory") || has(text, "semaphores") ||
      !starts_with_any(text.substr(10),
                       {"read", "write", "fsync", "fdatasync", "extend", "open", "flush", "close",
                        "truncate", "create", "stat", "seek", "rename", "remove", "access"}))
    return std::nullopt;
  const std::string_view reason = text.substr(std::min(text.rfind(": "), text.size()));
  if (has(reason, "\"")) return std::nullopt;
  if (starts_with_any(reason, {": Input/output error", ": I/O error", ": Read-only file system"}))
    return TroubleKind::io_error;
  if (starts_with_any(reason,
                      {": No space left on device", ": Disk quota exceeded", ": wrote only "}))
    return TroubleKind::disk_full;
  if (starts_with_any(reason, {": read only ", ": Structure needs cleaning"}))
    return TroubleKind::damage;
  return std::nullopt;
}

// Among lines with the same time: a checkpoint's start comes before its own end.
auto rank_of(const LoggedCheckpoint& line) {
  return std::tuple(line.complete, line.pages, line.total);
}
auto rank_of(const LoggedTrouble& line) { return std::tie(line.kind, line.message); }
auto rank_of(const RecoveryStep& line) { return line.kind; }

}  // namespace

void LogReader::read(const std::string& source, const std::function<void(const Take&)>& supply) {
  second_pass_ = last_clock_ = std::nullopt;
  going_forward_ = false;
  LogMessages messages(source, [this](const LogMessage& message) { read_message(message); });
  supply([&](std::string_view piece) { messages.feed(piece); });
  log_.unread_lines += messages.finish();
}

// A clock without a zone steps back within one hour of a night, when summer time ends.
std::optional<LogTime> LogReader::time_of(const LogMessage& message) {
  using namespace std::chrono;
  auto time = message.time();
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
  const bool restartpoint = message.text.starts_with("restartpoint");
  if (!restartpoint && !message.text.starts_with("checkpoint")) return false;
  const std::string_view rest = message.onward.substr(restartpoint ? 12 : 10);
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
        flags.substr(0, flags.find_first_not_of("abcdefghijklmnopqrstuvwxyz- \xC2\xA0")));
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

void LogReader::read_trouble(const LogMessage& message) {
  constexpr std::size_t kLongestKept = 200;
  constexpr Seconds kSameEpisode = 10min;
  const bool panic = message.level == LogMessage::Level::panic;
  const auto kind = trouble_in(message.text);
  // A name with a line break in it can make an error's first line end in any words.
  const bool goes_on = message.onward.substr(std::min(message.text.size(), message.onward.size()))
                           .starts_with("\n\t");
  if (!panic && (!kind || goes_on)) return;
  const LoggedTrouble trouble{time_of(message), kind.value_or(TroubleKind::other), panic, 0s,
                              std::string(trim(message.text.substr(0, kLongestKept)))};
  // A failing disk fills a log with its complaints, of a few kinds in turn.
  auto& troubles = log_.troubles;
  for (LoggedTrouble& earlier :
       std::span(troubles).last(std::min<std::size_t>(troubles.size(), 8))) {
    if (earlier.kind != trouble.kind || earlier.panic != panic) continue;
    const Seconds since = earlier.time && trouble.time ? *trouble.time - *earlier.time : 0s;
    if (since < 0s || since > earlier.length + (panic ? 1s : kSameEpisode)) continue;
    earlier.length = std::max(earlier.length, since);
    return;
  }
  keep(troubles, trouble);
}

void LogReader::read_message(const LogMessage& message) {
  using enum LogMessage::Level;
  const std::string_view text = message.text;
  log_.has_messages |= message.level != absent;
  if (message.level == remark ||
      starts_with_any(text, {"duration: ", "statement: ", "execute ", "AUDIT: "}) ||
      message.is_quoted())
    return;
  log_.translated |= message.level == foreign;
  log_.since_version_12 |= text.starts_with("starting PostgreSQL ");
  if (message.level == log || message.level == problem || message.level == panic)
    read_trouble(message);
  if (message.level == problem || message.level == panic) return;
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
    if (!line.time || line.time->zone != LogTime::Zone::absent) continue;
    line.time->instant += 1h * std::ranges::count_if(repeated_hours_, [&](Seconds hour) {
                            return line.time->clock >= hour + 1h;
                          });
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
  put_in_order(steps_);
  log_.recoveries = recoveries_of(steps_);
  return std::move(log_);
}

}  // namespace walprobe::importer
