// Cuts a server's log into its messages, in fixed memory, whatever wraps them: a prefix, syslog,
// CSV or JSON. Each line is judged by itself, so one stream may hold several kinds.
#pragma once

#include <functional>
#include <string>

#include "postgres/server_log.hpp"

namespace walprobe::importer {

struct LogMessage {
  // `problem` is WARNING, ERROR or FATAL. `remark` is the rest, such as STATEMENT and HINT.
  // `foreign` is any of those or DETAIL in another language.
  enum class Level { absent, log, problem, panic, detail, remark, foreign };

  Level level = Level::absent;
  std::string_view text;
  std::string_view onward;  // `text` and the lines after it, over which a paste may have wrapped.
  std::string_view prefix;
  std::string_view line;  // As the file has it.
  // A record of CSV or JSON has its detail with it. A plain log gives that as a message of its own.
  enum class Form { plain, csv, json };
  Form form = Form::plain;
  std::string_view sqlstate;
  std::string_view detail;

  // `part` is of `text` or `detail`, in which CSV has doubled the quotes.
  std::string unescaped(std::string_view part) const;
  // The string that a key of the line holds, if the line is JSON.
  std::optional<std::string> json_value(std::string_view key) const;
  std::optional<LogTime> time() const;
  // Whether this only seems to be a message, and is a further line of a statement.
  bool is_quoted() const;
};

// How often `text` has the words of a checkpoint's line.
std::uint64_t checkpoint_lookalikes(std::string_view text);

class LogMessages {
 public:
  using Found = std::function<void(const LogMessage&)>;
  LogMessages(std::string source, Found found)
      : source_(std::move(source)), found_(std::move(found)) {}

  // The next bytes of one file, a multiple of four unless they are its last. Throws UsageError.
  void feed(std::string_view bytes);
  // Returns how many lines that look like checkpoints were lost in a CSV record that never ended.
  std::uint64_t finish();

 private:
  void look_at_start(std::string_view bytes);
  void scan(std::size_t kept);
  void skip_zeros(std::string_view& rest);
  void read_line(LogMessage message, unsigned depth);
  void read_json(LogMessage message, unsigned depth);
  void follow_quotes(std::string_view part);

  std::string source_;
  Found found_;
  std::string wide_start_;  // The first character, if the file is UTF-16 or UTF-32.
  bool started_ = false;
  bool is_indented_ = false;
  char newline_ = '\n';
  std::string text_;
  std::uint64_t zeros_ = 0;
  bool in_long_line_ = false;
  bool read_ahead_ = false;  // The next line has been read, as the text of this one.
  bool in_csv_record_ = false;
  bool in_quotes_ = false;
  std::uint64_t quoted_lookalikes_ = 0;
};

}  // namespace walprobe::importer
