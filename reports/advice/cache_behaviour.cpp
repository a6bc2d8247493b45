#include "reports/advice/cache_behaviour.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe::advice {
namespace {

// No platter, flash chip or network answers faster, and a drive's cache is seldom slower.
constexpr Micros kMediumTime = 500us;

// Whatever the pause, writes end a whole number of turns apart.
bool waits_for_platter(const std::vector<PacedWrites>& paced) {
  constexpr double kToleranceInTurns = 0.1;
  if (paced.size() != kPauseShares.size() || !could_be_a_turn(paced.front().period)) return false;
  const Micros turn = paced.front().period;
  return std::ranges::all_of(paced, [&](const PacedWrites& writes) {
    const double turns = std::floor(writes.pause / turn) + 1;
    return std::abs(writes.period / turn - turns) < kToleranceInTurns;
  });
}

CacheBehaviour behaviour_of(const CacheResult& cache) {
  const auto& write = cache.unsynced_write.p50;
  if (!cache.writes_reach_device || !write) return CacheBehaviour::unknown;
  if (waits_for_platter(cache.paced_writes)) return CacheBehaviour::none;
  if (*write >= kMediumTime || !cache.flush_cost) return CacheBehaviour::unknown;
  if (*cache.flush_cost < kMediumTime) return CacheBehaviour::absorbing;
  return *cache.flush_cost >= 2 * *write ? CacheBehaviour::flushed : CacheBehaviour::unknown;
}

}  // namespace

bool could_be_a_turn(Micros write) { return write >= 3500us && write <= 20ms; }

void classify(CacheResult& cache) {
  cache.behaviour = behaviour_of(cache);
  cache.rpm.reset();
  if (cache.behaviour == CacheBehaviour::none) {
    cache.rpm = std::round(Seconds(1min) / cache.paced_writes.front().period);
  }
}

}  // namespace walprobe::advice
