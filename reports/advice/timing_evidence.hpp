// What the measurements say about durability.
#pragma once

#include "reports/advice/hazards.hpp"

namespace walprobe::advice {

struct PlatterSpeed {
  double rpm;
  std::string source;
};

// Timed turns first, then the user's word, then the drives'. `rotational` is only a default.
std::optional<PlatterSpeed> platter_speed(const Report& report);

// The verdict that timing alone would give, with its evidence.
Durability weigh_timings(const Report& report);

// Measurements that contradict what the system claims: syncs that outrun a platter or send no
// flush.
void add_timing_hazards(const Report& report, Hazards& hazards);

}  // namespace walprobe::advice
