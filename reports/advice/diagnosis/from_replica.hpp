// Is it the disk? From how a standby or a subscriber keeps up with its primary.
#pragma once

#include "reports/advice/diagnosis/server_seen.hpp"

namespace walprobe::advice {

// Adds the lag to a diagnosis of the sessions. What holds the replica back becomes the answer,
// unless the sessions show more of the disk. Does nothing for a server that is no replica.
void judge_replica(const ServerSeen& seen, const ServerRates& rates, Diagnosis& diagnosis);

}  // namespace walprobe::advice
