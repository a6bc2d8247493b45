#include "reports/advice/cache_behaviour.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe::advice {
namespace {

// On busy processors every call may end at a scheduler tick, which hides pauses as a platter does.
// A period of whole ticks therefore counts only if syncs show that calls can be quick.
bool could_be_ticks(const CacheResult& cache) {
  constexpr std::array<Micros, 2> kTicks{4ms, 10ms / 3.0};
  const Micros period = cache.paced_writes.front().period;
  return cache.sync.p50.value_or(kMediumTime) >= kMediumTime &&
         std::ranges::any_of(kTicks, [&](Micros tick) {
           return std::abs(period / (tick * std::round(period / tick)) - 1) < 0.012;
         });
}

CacheBehaviour behaviour_of(const CacheResult& cache) {
  const auto& write = cache.write_cost;
  if (!cache.writes_reach_device || !write) return CacheBehaviour::unknown;
  if (*write >= kMediumTime) {
    return turn_of_platter(cache.paced_writes) && !could_be_ticks(cache) ? CacheBehaviour::none
                                                                         : CacheBehaviour::unknown;
  }
  if (!cache.flush_cost) return CacheBehaviour::unknown;
  if (*cache.flush_cost < kMediumTime) return CacheBehaviour::absorbing;
  return *cache.flush_cost >= 2 * *write ? CacheBehaviour::flushed : CacheBehaviour::unknown;
}

}  // namespace

void classify(CacheResult& cache) {
  cache.behaviour = behaviour_of(cache);
  cache.rpm.reset();
  if (cache.behaviour == CacheBehaviour::none) {
    cache.rpm = std::round(Seconds(1min) / cache.paced_writes.front().period);
  }
}

}  // namespace walprobe::advice
