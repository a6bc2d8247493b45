#pragma once

#include <bitset>
#include <optional>
#include <string_view>

#include "postgres/server_log.hpp"

namespace walprobe::importer {

// The first time in `text`, or a later one that names its zone if the first does not. Takes
// "2025-03-04 10:11:12.123 CET", ISO 8601, syslog's "Mar  4 10:11:12", and seconds since 1970.
std::optional<LogTime> time_in(std::string_view text);

// Syslog gives no year. A log is taken to start after the longest run of months that it lacks, and
// to have a 29 February only if it says so.
class MissingYear {
 public:
  void note(const LogTime& time);
  LogTime placed(const LogTime& time) const;

 private:
  std::chrono::month first_month() const;

  std::bitset<12> months_;
  bool has_leap_day_ = false;
};

}  // namespace walprobe::importer
