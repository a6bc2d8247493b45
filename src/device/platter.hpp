// How a platter shows in the timing of rewrites of one block. Every probe and rule that looks for
// one asks here.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/units.hpp"

namespace walprobe {

// Rewrites of one block with a pause before each.
struct PacedWrites {
  Micros pause{};
  Micros period{};  // The commonest time from the end of one write to the end of the next.
};

// The pauses to try, as shares of a write's own time. A platter hides a short pause, but so does a
// limit on IOPS. Only a platter also makes a long one wait for a whole turn.
inline constexpr std::array kPauseShares{0.0, 0.4, 1.4};

// From 3,000 to 20,000 rpm, which covers every drive made.
constexpr bool could_be_a_turn(Micros write) { return write >= 3ms && write <= 20ms; }
// Whatever the pause, writes to a platter end a whole number of turns apart.
bool waits_for_turn(PacedWrites writes, Micros turn);
// The time of one turn, if writes after each of the pauses show a platter.
std::optional<Micros> turn_of_platter(std::span<const PacedWrites> paced);
// The commonest of the gaps between writes. Null with too few.
std::optional<Micros> period_of(std::span<const Nanos> gaps);

}  // namespace walprobe
