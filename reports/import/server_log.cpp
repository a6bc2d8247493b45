#include "reports/import/server_log.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/encoding.hpp"
#include "base/names.hpp"
#include "reports/import/log_time.hpp"

namespace walprobe::importer {
namespace {

// The most that is read before, and after, the word "checkpoint".
constexpr std::size_t kContextBytes = 4 * kKiB;
constexpr std::size_t kLongestMessage = 600;
constexpr std::size_t kNowhere = std::string_view::npos;

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

// Without the white space and the quoting that wrapping a paste may have put anywhere.
std::string squeezed(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char letter) {
    return letter <= ' ' || letter == '`' || letter == '>' || letter > '~';
  });
  return kept;
}

std::optional<double> figure_between(std::string_view text, std::string_view before,
                                     std::string_view after) {
  const std::size_t at = text.find(before);
  if (at == kNowhere) return std::nullopt;
  text.remove_prefix(at + before.size());
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  // A figure without its unit may have been cut short.
  return text.substr(end).starts_with(after) && end <= 15 ? parse_number(text.substr(0, end))
                                                          : std::nullopt;
}

std::optional<LoggedCheckpoint> read_completion(std::string_view raw) {
  std::string message = squeezed(raw);
  message.resize(std::min(message.size(), message.find("point")));
  const auto pages = figure_between(message, "complete:wrote", "buffers");
  const auto sync = figure_between(message, ",sync=", "s");
  const auto total = figure_between(message, ",total=", "s");
  if (!pages || !sync || !total) return std::nullopt;
  LoggedCheckpoint line{.complete = true,
                        .pages = static_cast<std::uint64_t>(*pages),
                        .sync = Seconds(*sync),
                        .total = Seconds(*total),
                        .before_version_10 = has(message, "transactionlogfile")};
  if (const auto distance = figure_between(message, ";distance=", "kB"))
    line.distance_bytes = static_cast<std::uint64_t>(*distance) * kKiB;
  return line;
}

LoggedCheckpoint read_start(std::string_view raw) {
  raw = trim(raw.substr(raw.find(':') + 1));
  const auto flags = words(raw.substr(0, raw.find_first_not_of("abcdefghijklmnopqrstuvwxyz- ")));
  const auto flagged = [&](std::string_view flag) { return std::ranges::count(flags, flag) > 0; };
  return {.forced_by_wal = flagged("wal") || flagged("xlog"), .timed = flagged("time")};
}

std::string_view without_quoting(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n`>") + 1);
}

}  // namespace

void LogScanner::look_at_start(std::string_view bytes) {
  for (const auto& [mark, tool] : {std::pair{"\x1f\x8b", "zcat"},
                                   {"\x28\xb5\x2f\xfd", "zstdcat"},
                                   {"\xfd\x37zXZ", "xzcat"},
                                   {"BZh9", "bzcat"}}) {
    if (bytes.starts_with(mark))
      throw UsageError(source_ + " is compressed",
                       std::string("pipe it in: ") + tool + " FILE | walprobe capture --log -");
  }
  const std::string start = to_utf8(bytes.substr(0, kContextBytes));
  if (start.size() > 16 && start.find_first_not_of('\0') == kNowhere)
    throw UsageError(source_ + " starts with zero bytes, so it is not a server log",
                     "check that it is the right file");
  if (is_wide(bytes)) wide_start_ = bytes.substr(0, 4);
  const std::string_view first_line = std::string_view(start).substr(0, start.find('\n'));
  is_csv_ = !first_line.empty() && first_line[0] >= '0' && first_line[0] <= '9' &&
            first_line.find(',') < 32 && std::ranges::count(first_line, ',') > 12 &&
            !has(first_line, "LOG: ");
  is_indented_ = start.starts_with('\t');
}

void LogScanner::feed(std::string_view bytes) {
  const bool first = !std::exchange(started_, true);
  if (first) look_at_start(bytes);
  const std::size_t done = scanned_ - std::min(scanned_, kContextBytes);
  text_.erase(0, done);
  scanned_ -= done;
  if (wide_start_.empty()) {
    text_ += bytes;
  } else {
    // The first character tells the decoder the encoding of each later piece too.
    text_ += first ? to_utf8(bytes)
                   : to_utf8(wide_start_ + std::string(bytes)).substr(to_utf8(wide_start_).size());
  }
  scan(text_.size() - std::min(text_.size(), kContextBytes));
}

void LogScanner::scan(std::size_t until) {
  constexpr std::string_view kEnding = "point";
  while (scanned_ < until) {
    const auto* found = static_cast<const char*>(
        ::memmem(text_.data() + scanned_, text_.size() - scanned_, kEnding.data(), kEnding.size()));
    const std::size_t at =
        found == nullptr ? until : std::min(static_cast<std::size_t>(found - text_.data()), until);
    scanned_ = at == until ? until : at + kEnding.size();
    if (at < until) look_at(at);
  }
}

// Whether a real LOG message starts after `prefix`. A logged statement may quote a checkpoint line,
// but the statement's own severity then comes first in the prefix.
bool LogScanner::starts_message(std::string_view prefix) const {
  if (is_csv_)
    return prefix.ends_with(",LOG,00000,\"") && prefix.find(",LOG,") + 12 == prefix.size();
  // The server and syslog start each further line of a message with a tab.
  if (prefix.substr(is_indented_ && !prefix.empty() ? 1 : 0).starts_with('\t') ||
      has(prefix, "#011") || has(prefix, "\\t") || has(prefix, "] \t") || has(prefix, ": \t"))
    return false;
  for (const std::string_view other :
       {"STATEMENT:", "ERROR:", "DETAIL:", "CONTEXT:", "QUERY:", "HINT:", "FATAL:", "WARNING:",
        "NOTICE:", "statement:", "execute "}) {
    if (has(prefix, other)) return false;
  }
  if (const std::size_t severity = prefix.find("LOG:"); severity != kNowhere) {
    const std::string rest = squeezed(prefix.substr(severity + 4));
    return rest.empty() || rest == "00000:";
  }
  const std::string bare = squeezed(prefix);
  const bool is_value = bare.ends_with(R"("message":")") || bare.ends_with(R"(\"message\":\")") ||
                        bare.ends_with(",LOG,00000,\"");
  return is_value || bare.find_first_not_of("0123456789-:.TZUC+") == kNowhere;
}

void LogScanner::look_at(std::size_t word) {
  const std::string_view text = text_;
  const std::string_view head = text.substr(0, word);
  const std::size_t name = head.ends_with("check") ? 5 : head.ends_with("restart") ? 7 : 0;
  if (name == 0) return;
  const std::string_view message = text.substr(word + 5, kLongestMessage);
  const std::string verb = squeezed(message.substr(0, 24));
  if (!verb.starts_with("complete:") && !verb.starts_with("starting:")) return;

  // A paste may have been wrapped between the severity and the message.
  const std::size_t from = word - name - std::min(word - name, kContextBytes);
  const std::string_view before = text.substr(from, word - name - from);
  const std::string_view unwrapped =
      without_quoting(before).ends_with("LOG:") ? without_quoting(before) : before;
  const std::size_t line_start = unwrapped.find_last_of("\r\n") + 1;
  if ((line_start == 0 && before.size() == kContextBytes) ||
      !starts_message(before.substr(line_start)))
    return;

  auto line = verb.starts_with("complete:") ? read_completion(message) : read_start(message);
  if (!line) return;
  const std::size_t line_end = std::min(
      text.substr(0, word + kContextBytes).find_first_of("\r\n", word), word + kContextBytes);
  line->time = time_of_line(text.substr(from + line_start, line_end - from - line_start));
  found_(*line);
}

}  // namespace walprobe::importer
