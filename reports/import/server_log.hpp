// Finds the checkpoint lines in a server's log, of versions 9.6 to 18, in fixed memory.
#pragma once

#include <functional>
#include <string>

#include "reports/model/logged_checkpoint.hpp"

namespace walprobe::importer {

class LogScanner {
 public:
  using Found = std::function<void(const LoggedCheckpoint&)>;
  LogScanner(std::string source, Found found)
      : source_(std::move(source)), found_(std::move(found)) {}

  // The next bytes of one file, a multiple of four unless they are its last. Throws UsageError.
  void feed(std::string_view bytes);
  void finish() { scan(text_.size()); }

 private:
  void look_at_start(std::string_view bytes);
  void scan(std::size_t until);
  void look_at(std::size_t word);
  bool starts_message(std::string_view prefix) const;

  std::string source_;
  Found found_;
  std::string wide_start_;  // The first character, if the file is UTF-16 or UTF-32.
  bool started_ = false;
  bool is_csv_ = false;
  bool is_indented_ = false;
  std::string text_;
  std::size_t scanned_ = 0;
};

}  // namespace walprobe::importer
