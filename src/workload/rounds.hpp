// Candidates take turns in short shuffled rounds, so that the neighbours' noise falls on all alike.
#pragma once

#include <functional>
#include <vector>

#include "os/clock.hpp"

namespace walprobe::workload {

// For each candidate, its rate in each round.
using RoundRates = std::vector<std::vector<double>>;

struct RoundPlan {
  Nanos deadline{};
  std::uint64_t seed = 0;
  // Slices are sized for this many rounds. A slow disk overruns its slices, and gets fewer.
  unsigned rounds = 40;
  // Asked after each round. True ends them early.
  std::function<bool(const RoundRates&)> settled;
};

// Measures one candidate for about `slice`, and returns its rate.
using Turn = std::function<double(std::size_t candidate, Nanos slice)>;

// Only whole rounds count, unless time runs out in the first.
RoundRates interleave(os::Clock& clock, const RoundPlan& plan, std::size_t candidates,
                      const Turn& turn);

}  // namespace walprobe::workload
