// The moments in a server's log that bear on its disk.
#pragma once

#include <map>

#include "postgres/server_log.hpp"
#include "reports/model/commands/diagnosis.hpp"

namespace walprobe::advice {

constexpr Seconds kLongSyncPhase = 1s;
// A shorter wait for the disk may be much work on a healthy one.
constexpr Seconds kLongWait = 10s;

using EventsBy = std::map<EventCode, std::vector<LoggedEvent>>;

bool had_slow_reads(const LoggedVacuum& vacuum);
bool mostly_waited(const LoggedVacuum& vacuum);
// The part of a long redo in which it used no CPU. Null for a short one, and before version 14.
std::optional<Seconds> redo_waited(const LoggedRecovery& recovery);

// Fills in the log's span, its sync phases and all of its events, in order of time.
void add_time_line(const ServerLog& log, Diagnosis& diagnosis);

}  // namespace walprobe::advice
