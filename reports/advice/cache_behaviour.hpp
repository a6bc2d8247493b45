// Reads the `cache` probe's timings. docs/durability.md gives the reasons for each limit.
#pragma once

#include "reports/model/cache.hpp"

namespace walprobe::advice {

// A drive's cache answers faster than this; a platter, a flush to flash or a network seldom does.
constexpr Micros kMediumTime = 500us;

// The pauses of the paced writes, as shares of a write's own time. A platter hides a short pause,
// but so does a limit on operations a second; only a platter also makes a long one wait for a whole
// turn.
inline constexpr std::array kPauseShares{0.0, 0.4, 1.4};

// From 3,000 to 17,000 rpm.
bool could_be_a_turn(Micros write);

// Sets `behaviour` and `rpm` from the rest.
void classify(CacheResult& cache);

}  // namespace walprobe::advice
