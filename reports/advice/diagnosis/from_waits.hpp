// Is it the disk? From what a running server's processes were seen to wait for.
#pragma once

#include "reports/advice/diagnosis/server_seen.hpp"

namespace walprobe::advice {

Diagnosis diagnosis_of(ServerSeen seen);

}  // namespace walprobe::advice
