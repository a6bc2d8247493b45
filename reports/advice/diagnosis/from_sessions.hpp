// Is it the disk? From what a running server's sessions waited for.
#pragma once

#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/diagnosis/server_seen.hpp"

namespace walprobe::advice {

// A commit waits for the sync that is under way, and then for its own.
constexpr Micros kSlowCommitWait = 1.5 * kSlowRequest;

// Fills in the answer, the waits and the next steps.
void judge_sessions(const ServerSeen& seen, const ServerRates& rates, Diagnosis& diagnosis);

}  // namespace walprobe::advice
