// Where some processes' time really went. A server names a wait for a file alike, whether the disk
// or the kernel's cache answers.
#pragma once

#include "reports/advice/diagnosis/server_seen.hpp"

namespace walprobe::advice {

// All are processes on average.
struct TimeSpent {
  ByCause by_cause;
  double cached_reads = 0;  // Counted as CPU.
  double doubtful = 0;      // Counted as the disk's, with no proof.

  double total() const { return sum_of(by_cause); }
  double share_of(Cause group) const { return count_of(by_cause, group) / total(); }
  // The disk's groups count together against the others.
  Cause largest() const;
};

// `pages` is how many a second passed through each group of waits, where that is known.
TimeSpent time_spent(const ByCause& sightings, const ByCause& pages, const ServerSeen& seen);

// The largest first, with only their groups, shares and events.
std::vector<WaitShare> shares_of(const TimeSpent& time, const WaitTally& tally);

// `saved` is the share of the time that a faster disk could spare. A "no" needs the disk's share to
// be small even if every wait that is not understood is the disk's.
IsDisk ruling_on(const TimeSpent& time, Cause cause, double saved);

// "row locks", "the CPU"
std::string words_for(Cause cause, const WaitTally& tally);
std::string as_percent(double share);

}  // namespace walprobe::advice
