#include "reports/import/log_messages.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/encoding.hpp"
#include "base/names.hpp"
#include "reports/import/log_time.hpp"

namespace walprobe::importer {
namespace {

using Level = LogMessage::Level;

// Only this much of a line is looked at.
constexpr std::size_t kLongestLine = 16 * kKiB;
constexpr std::size_t kLongestMessage = 2 * kKiB;
constexpr std::size_t kNowhere = std::string_view::npos;

// With the server's own translations of LOG and PANIC. Many messages stay English beneath them.
constexpr auto kLevels = [] {
  using enum Level;
  return std::to_array<std::pair<std::string_view, Level>>(
      {{"LOG", log},         {"STATEMENT", remark}, {"DETAIL", detail},   {"ERROR", problem},
       {"FATAL", problem},   {"WARNING", problem},  {"PANIC", panic},     {"CONTEXT", remark},
       {"HINT", remark},     {"QUERY", remark},     {"NOTICE", remark},   {"INFO", remark},
       {"LOCATION", remark}, {"DEBUG", remark},     {"LOGG", log},        {"日志", log},
       {"로그", log},        {"СООБЩЕНИЕ", log},    {"ЗАПИСУВАННЯ", log}, {"ჟურნალი", log},
       {"PANIK", panic},     {"PANICO", panic},     {"ПАНИКА", panic},    {"ПАНІКА", panic},
       {"손상", panic},      {"过分的错误", panic}});
}();

bool contains_text(std::string_view text, std::string_view part) {
  return text.find(part) != kNowhere;
}
bool is_beyond_ascii(char letter) { return static_cast<unsigned char>(letter) > '~'; }

Level level_ending(std::string_view text) {
  for (const auto& [word, level] : kLevels) {
    if (text.ends_with(word)) return level;
  }
  return Level::foreign;
}

// The first severity in a line is the true one, whatever a statement after it quotes. Returns its
// colon.
std::pair<std::size_t, Level> find_level(std::string_view line) {
  // JSON has many colons to look at, and its severity in a key.
  if (line.starts_with("{\"")) return {kNowhere, Level::absent};
  for (std::size_t at = 0; (at = line.find(':', at + 1)) != kNowhere;) {
    const char last = line[at - 1];
    if ((last < 'A' || last > 'Z') && last != ' ' && !is_beyond_ascii(last)) continue;
    const Level level = level_ending(line.substr(0, at));
    const std::string_view rest = line.substr(at + 1);
    if (level == Level::foreign ? rest.starts_with("  ") : !rest.starts_with('['))
      return {at, level};
  }
  return {kNowhere, Level::absent};
}

// Without spaces of any kind, a paste's quoting, and the SQLSTATE of a verbose log.
std::size_t start_of_text(std::string_view line, std::size_t at) {
  const auto skip = [&] {
    while (at < line.size() && contains_text(" \t\r\n>`\xA0", line.substr(at, 1))) ++at;
  };
  skip();
  if (at + 6 < line.size() && line[at + 5] == ':' && line[at + 4] >= '0' && line[at + 4] <= '9') {
    at += 6;
    skip();
  }
  return at;
}

// In blocks, which the compiler does at once. A plain count takes half of a csvlog's time.
bool has_odd_quotes(std::string_view text) {
  std::array<unsigned char, 16> counts{};
  for (; text.size() >= counts.size(); text.remove_prefix(counts.size())) {
    for (std::size_t at = 0; at < counts.size(); ++at)
      counts[at] = static_cast<unsigned char>(counts[at] + (text[at] == '"' ? 1 : 0));
  }
  return std::accumulate(counts.begin(), counts.end(), std::ranges::count(text, '"')) % 2 == 1;
}

// Where the quoted field whose text starts at `at` ends.
std::size_t closing_quote(std::string_view line, std::size_t at) {
  std::size_t end = line.find('"', at);
  while (end != kNowhere && line.substr(end).starts_with("\"\"")) end = line.find('"', end + 2);
  return end;
}

// Fills in `message` if its text is the first line of a csvlog record.
bool read_csv(LogMessage& message) {
  constexpr int kSeverityField = 11;
  const std::string_view line = message.text;
  std::array<std::string_view, kSeverityField + 2> fields;
  std::size_t at = 0;
  for (std::string_view& field : fields) {
    std::size_t end = at;
    while (end < line.size() && line[end] == '"')
      end = std::min(line.find('"', end + 1), line.size() - 1) + 1;
    const bool quoted = end > at;
    end = line.find(',', end);
    if (end == kNowhere) return false;
    field = line.substr(at, end - at);
    if (!quoted && contains_text(field, ": ")) return false;  // A plain line with commas in it.
    at = end + 1;
  }
  // Within a quoted statement this quote would be doubled, or would close the field.
  if (fields.back().size() != 5 || at + 1 >= line.size() || line[at] != '"' ||
      line[at + 1] == '"' || line[at + 1] == ',')
    return false;
  const std::size_t end = closing_quote(line, ++at);
  message.level = level_ending(fields[kSeverityField]);
  if (end == kNowhere && message.level == Level::problem) message.level = Level::remark;
  message.prefix = fields.front();
  message.form = LogMessage::Form::csv;
  message.sqlstate = fields.back();
  if (message.level != Level::log && end != kNowhere && line.substr(end).starts_with("\",\""))
    message.detail = line.substr(0, closing_quote(line, end + 3)).substr(end + 3);
  message.text = line.substr(at, end - std::min(at, end));
  message.onward.remove_prefix(at);
  return true;
}

// `colon` ends the severity. Without one, only a time may come before the text. Returns whether the
// text is on the next line, as in a paste that was wrapped there.
bool read_plain(LogMessage& message, std::size_t colon) {
  constexpr std::size_t kMostSkipped = 32;
  const std::string_view line = message.text;
  const std::size_t head =
      colon != kNowhere ? colon + 1
                        : std::min(line.find_first_not_of("0123456789-:.TZUC+ "), line.size());
  std::size_t at = start_of_text(line, head);
  const bool wrapped = at == line.size() && message.level == Level::log;
  if (wrapped) at = start_of_text(message.onward.substr(0, at + kMostSkipped), at);
  message.prefix = line.substr(0, head);
  if (const std::size_t mark = line.substr(head, at - head).find(':');
      mark != kNowhere && mark >= 5)
    message.sqlstate = line.substr(head + mark - 5, 5);
  message.onward.remove_prefix(at);
  message.text = wrapped ? message.onward.substr(0, message.onward.find('\n')) : line.substr(at);
  return wrapped;
}

// The start of the string that a key holds. A quote within a string is escaped, so a statement
// cannot pose as a key.
std::optional<std::string> json_string(std::string_view line, std::string_view quoted_key) {
  constexpr std::size_t kLongestValue = 2 * kKiB;
  // `find` would stop to compare at every quote.
  const auto* key = static_cast<const char*>(
      line.empty() ? nullptr
                   : ::memmem(line.data(), line.size(), quoted_key.data(), quoted_key.size()));
  if (key == nullptr) return std::nullopt;
  const std::size_t at =
      line.find_first_not_of(' ', static_cast<std::size_t>(key - line.data()) + quoted_key.size());
  if (at == kNowhere || line[at] != '"') return std::nullopt;
  line = line.substr(at + 1, kLongestValue);
  std::string value;
  while (true) {
    const std::string_view run = line.substr(0, line.find('"'));
    const std::size_t escape = run.find('\\');
    value += run.substr(0, escape);
    if (escape == kNowhere || escape + 1 == line.size()) return value;
    const char letter = line[escape + 1];
    value += letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
    line.remove_prefix(escape + 2);
  }
}

// A web page turns spaces into no-break ones.
void mend_spaces(std::string& text, std::size_t from) {
  constexpr std::string_view kNoBreak = "\xC2\xA0";
  std::size_t kept = text.find(kNoBreak, from);
  if (kept == kNowhere) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    const bool is_space = std::string_view(text).substr(at).starts_with(kNoBreak);
    text[kept++] = is_space ? ' ' : text[at];
    at += is_space ? 1 : 0;
  }
  text.resize(kept);
}

}  // namespace

std::string LogMessage::unescaped(std::string_view part) const {
  std::string plain;
  for (std::size_t at = 0; at < part.size(); at += form == Form::csv && part[at] == '"' ? 2 : 1)
    plain += part[at];
  return plain;
}

std::optional<std::string> LogMessage::json_value(std::string_view key) const {
  return json_string(line, '"' + std::string(key) + "\":");
}

std::optional<LogTime> LogMessage::time() const {
  if (const auto time = time_in(prefix)) return time;
  // A log collector's own time is the last resort.
  for (const char* key : {R"("log_time":)", R"("timestamp":)", R"("time":)", R"("ts":)"}) {
    if (const auto value = json_string(line, key)) return time_in(*value);
  }
  return time_in(line.substr(0, line.find(text.substr(0, 16))));
}

// The server starts each further line of a message with a tab, which the journal widens. Syslog
// also cuts a long line into parts, numbered [N-1], [N-2] and so on.
bool LogMessage::is_quoted() const {
  for (const std::string_view mark :
       {" \t", "#011", "\\t", "]:         ", "statement:", "execute "}) {
    if (contains_text(prefix, mark)) return true;
  }
  const std::size_t open = prefix.find(": [");
  if (open == kNowhere) return false;
  const auto numbers = split(split(prefix.substr(open + 3), ']').front(), '-');
  return numbers.size() == 2 && parse_unsigned(numbers[0]) && parse_unsigned(numbers[1]) > 1U;
}

std::uint64_t checkpoint_lookalikes(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; (at = text.find("point", at)) != kNowhere; ++at) {
    const std::string_view next = text.substr(start_of_text(text, at + 5));
    count += next.starts_with("complete") || next.starts_with("starting") ? 1 : 0;
  }
  return count;
}

void LogMessages::look_at_start(std::string_view bytes) {
  for (const auto& [mark, tool] : {std::pair{"\x1f\x8b", "zcat"},
                                   {"\x28\xb5\x2f\xfd", "zstdcat"},
                                   {"\xfd\x37zXZ", "xzcat"},
                                   {"BZh9", "bzcat"}}) {
    if (bytes.starts_with(mark))
      throw UsageError(source_ + " is compressed",
                       std::string("pipe it in: ") + tool +
                           " FILE | walprobe capture --log -, or diagnose --log -");
  }
  if (bytes.starts_with(std::string_view("\0\0\0\0", 4))) return;
  const std::string start = to_utf8(bytes.substr(0, 4 * kKiB));
  if (is_wide(bytes)) wide_start_ = bytes.substr(0, 4);
  is_indented_ = start.starts_with('\t');
  if (const std::size_t end = start.find('\r');
      end < start.size() - 1 && start.find('\n') == kNowhere)
    newline_ = '\r';
}

void LogMessages::feed(std::string_view bytes) {
  const bool first = !std::exchange(started_, true);
  if (first) look_at_start(bytes);
  const std::size_t seen = text_.empty() ? 0 : text_.size() - 1;
  if (wide_start_.empty()) {
    text_ += bytes.substr(first && bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  } else {
    // The first character tells the decoder the encoding of each later piece too.
    text_ += first ? to_utf8(bytes)
                   : to_utf8(wide_start_ + std::string(bytes)).substr(to_utf8(wide_start_).size());
  }
  mend_spaces(text_, seen);
  scan(kLongestLine + kLongestMessage);
}

std::uint64_t LogMessages::finish() {
  scan(0);
  return quoted_lookalikes_;
}

// After logrotate's copytruncate, the server goes on writing at its old offset, which leaves zero
// bytes before its next line.
void LogMessages::skip_zeros(std::string_view& rest) {
  constexpr std::uint64_t kMostZeros = 16 * kGiB;
  static constexpr std::array<char, kKiB> kZeros{};
  const std::size_t before = rest.size();
  while (rest.starts_with(std::string_view(kZeros.data(), kZeros.size())))
    rest.remove_prefix(kZeros.size());
  rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
  zeros_ += before - rest.size();
  if (zeros_ > kMostZeros)
    throw UsageError(source_ + " has over " + format_size(kMostZeros) + " of zero bytes",
                     "check that it is the right file; if it is, pipe it through tr -d '\\0'");
}

void LogMessages::scan(std::size_t kept) {
  std::string_view rest = text_;
  while (rest.size() > kept) {
    if (rest.starts_with('\0')) {
      skip_zeros(rest);
      continue;
    }
    if (is_indented_ && !in_long_line_ && rest.starts_with('\t')) rest.remove_prefix(1);
    const std::size_t end = rest.substr(0, kLongestLine).find(newline_);
    const std::string_view line = rest.substr(0, std::min(end, kLongestLine));
    if (!in_long_line_) read_line({.text = line, .onward = rest, .line = line}, 0);
    if (in_long_line_ && in_csv_record_) follow_quotes(line);
    in_long_line_ = end == kNowhere;
    rest.remove_prefix(line.size() + (in_long_line_ ? 0 : 1));
  }
  text_.erase(0, text_.size() - rest.size());
}

void LogMessages::follow_quotes(std::string_view part) {
  in_quotes_ ^= has_odd_quotes(part);
  if (!in_quotes_) quoted_lookalikes_ = 0;
}

// On entry `message.text` is a whole line: of the file, or from within a JSON string.
void LogMessages::read_line(LogMessage message, unsigned depth) {
  const std::string_view line = message.text;
  const auto [colon, level] = find_level(line);
  const std::string_view head = line.substr(0, colon);
  const bool starts_record = head.find(',') != kNowhere && !line.starts_with('\t') &&
                             !line.starts_with('{') && read_csv(message);
  in_csv_record_ = starts_record || in_quotes_;
  if (in_csv_record_) {
    if (starts_record) in_quotes_ = false;
    quoted_lookalikes_ = starts_record ? 0 : quoted_lookalikes_ + checkpoint_lookalikes(line);
    follow_quotes(line);
    if (!starts_record) return;
  } else {
    if (line.starts_with('\t')) return;
    if (const std::size_t key = head.find("\":"); key != kNowhere && depth < 2) {
      message.prefix = head.substr(0, key);
      return message.is_quoted() ? void() : read_json(message, depth);
    }
    if (std::exchange(read_ahead_, false)) return;
    message.level = level;
    read_ahead_ = read_plain(message, colon);
  }
  message.onward = message.onward.substr(0, kLongestMessage);
  found_(message);
}

void LogMessages::read_json(LogMessage message, unsigned depth) {
  const std::string_view line = message.text;
  for (const std::string_view key :
       {R"("message":)", R"("textPayload":)", R"("log":)", R"("MESSAGE":)", R"("msg":)"}) {
    const auto value = json_string(line, key);
    if (!value) continue;
    message.prefix = {};
    message.text = message.onward = *value;
    if (const auto severity = json_string(line, R"("error_severity":)")) {
      message.level = level_ending(*severity);
      message.line = line;
      message.form = LogMessage::Form::json;
      if (message.level == Level::log) return found_(message);
      const std::string detail = message.json_value("detail").value_or("");
      // This also finds CloudNativePG's key, which is sql_state_code.
      const std::string state = json_string(line, R"(state_code":)").value_or("");
      message.detail = detail;
      message.sqlstate = state;
      return found_(message);
    }
    message.text = message.text.substr(0, value->find('\n'));
    return read_line(message, depth + 1);
  }
  found_({.line = message.line});
}

}  // namespace walprobe::importer
