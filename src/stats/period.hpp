// Whether events come at a regular pace.
#pragma once

#include <span>

#include "base/units.hpp"

namespace walprobe::stats {

struct Episode {
  Seconds start{};
  Seconds end{};
};

// `events` are in order, and each start may be out by `slack`. Events that come in bunches count
// once for each bunch, and a beat may be missed now and then. Null without four beats.
std::optional<Seconds> period_of(std::span<const Episode> events, Seconds slack);

}  // namespace walprobe::stats
