// Is it the disk? From what a server has logged.
#pragma once

#include "postgres/server_log.hpp"
#include "reports/model/commands/diagnosis.hpp"

namespace walprobe::advice {

// Throws UsageError if that was no server's log.
Diagnosis diagnosis_of(const ServerLog& log);

}  // namespace walprobe::advice
