// Is it the disk? The one sentence that a log's events add up to.
#pragma once

#include "reports/advice/diagnosis/log_events.hpp"

namespace walprobe::advice {

struct LogAnswer {
  IsDisk is_disk = IsDisk::unknown;
  Cause cause = Cause::unknown;
  std::string text;
  std::vector<std::string> next;  // Beyond the cures of the findings.
};

LogAnswer answer_from(const ServerLog& log, const EventsBy& events);

}  // namespace walprobe::advice
