#include "device/platter.hpp"

#include <algorithm>
#include <cmath>

#include "stats/interval.hpp"

namespace walprobe {

bool waits_for_turn(PacedWrites writes, Micros turn) {
  constexpr double kToleranceInTurns = 0.1;
  return std::abs(writes.period / turn - std::floor(writes.pause / turn) - 1) < kToleranceInTurns;
}

std::optional<Micros> turn_of_platter(std::span<const PacedWrites> paced) {
  if (paced.size() != kPauseShares.size()) return std::nullopt;
  const Micros turn = paced.front().period;
  const auto waits = [turn](PacedWrites writes) { return waits_for_turn(writes, turn); };
  if (!could_be_a_turn(turn) || !std::ranges::all_of(paced, waits)) return std::nullopt;
  return turn;
}

std::optional<Micros> period_of(std::span<const Nanos> gaps) {
  if (gaps.size() < 4) return std::nullopt;
  std::vector<double> micros(gaps.size());
  std::ranges::transform(gaps, micros.begin(), [](Micros gap) { return gap.count(); });
  return Micros(stats::densest_third(std::move(micros)).centre);
}

}  // namespace walprobe
