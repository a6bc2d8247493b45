#pragma once

#include "reports/model/watch.hpp"

namespace walprobe::advice {

// Fills in the stall's cause and explanation from its evidence.
void explain(WatchedStall& stall);

}  // namespace walprobe::advice
