// Tells the messages in a log that are about a failed file, or about damaged data, and why.
#pragma once

#include "reports/import/log_messages.hpp"

namespace walprobe::importer {

// Without its time. Null for a message about anything else, unless that is a PANIC.
std::optional<LoggedTrouble> trouble_in(const LogMessage& message);

}  // namespace walprobe::importer
