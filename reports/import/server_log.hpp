// The one reader of a server's logs, for versions 9.6 to 19. Files may come in any order and
// overlap.
#pragma once

#include "reports/import/log_messages.hpp"
#include "reports/import/log_recoveries.hpp"
#include "reports/import/log_time.hpp"

namespace walprobe::importer {

class LogReader {
 public:
  using Take = std::function<void(std::string_view)>;

  // `supply` gives one file's bytes to `Take`, as `LogMessages::feed` wants them. Throws
  // UsageError.
  void read(const std::string& source, const std::function<void(const Take&)>& supply);
  ServerLog finish();

 private:
  void read_message(const LogMessage& message);
  bool read_checkpoint(const LogMessage& message);
  void read_trouble(const LogMessage& message);
  void keep_trouble();
  bool read_timing(const LogMessage& message);
  std::optional<LogTime> time_of(const LogMessage& message);
  void put_in_order(auto& lines) const;
  void keep(auto& lines, auto line);

  ServerLog log_;
  std::vector<RecoveryStep> steps_;
  std::optional<LoggedTrouble> last_trouble_;  // The next line may be its DETAIL.
  MissingYear missing_year_;

  // For times without a zone: the hours that came twice because summer time ended.
  std::vector<Seconds> repeated_hours_;
  std::optional<Seconds> second_pass_;
  std::optional<Seconds> last_clock_;
  bool going_forward_ = false;
};

}  // namespace walprobe::importer
