// Reads the messages in which a server says how long something took. None of them keeps a name or a
// statement, and each comes without its time.
#pragma once

#include "postgres/server_log.hpp"

namespace walprobe::importer {

// `text` starts with "duration: ". Null unless it is of a COMMIT, and of a slow one.
std::optional<LoggedSpan> slow_commit_in(std::string_view text);
// The warning that checkpoints come too often.
std::optional<LoggedSpan> short_interval_in(std::string_view text);
// `onward` is a message with the lines after it. Null unless the vacuum waited long for I/O.
std::optional<LoggedVacuum> vacuum_in(std::string_view onward);

}  // namespace walprobe::importer
