#include "experiment/wait_log.hpp"

#include <algorithm>

#include "os/clock.hpp"

namespace walprobe::experiment {

void WaitLog::begin_probe(std::string_view name) {
  const std::lock_guard lock(mutex_);
  probe_ = name;
}

void WaitLog::add_stall(Nanos wall_time, Nanos length) {
  constexpr std::size_t kMostStalls = 100;
  const std::lock_guard lock(mutex_);
  Stall stall{os::utc_timestamp(wall_time), length, probe_};
  const auto place = std::ranges::upper_bound(stalls_, stall.started_at, {}, &Stall::started_at);
  stalls_.insert(place, std::move(stall));
  if (stalls_.size() > kMostStalls)
    stalls_.erase(std::ranges::min_element(stalls_, {}, &Stall::duration));
}

std::vector<Stall> WaitLog::stalls() const {
  const std::lock_guard lock(mutex_);
  return stalls_;
}

void WaitLog::add_turn(Nanos time, Nanos excess, bool beside_other_load) {
  const std::lock_guard lock(mutex_);
  for (Evidence* evidence : {&all_, &quiet_}) {
    evidence->time += time;
    evidence->excesses.record(excess);
    if (beside_other_load) break;
  }
}

bool WaitLog::has_enough_quiet_time() const {
  const std::lock_guard lock(mutex_);
  return quiet_.time >= 5s;
}

Micros WaitLog::plausible_excess() const {
  // 0.1% and not the 1% of a p99, since the run may have seen fewer stalls than is usual.
  constexpr double kShareOfTime = 0.001;
  // Without enough quiet time, a stall during our own load cannot be blamed on that load.
  const Evidence& evidence = has_enough_quiet_time() ? quiet_ : all_;
  const std::lock_guard lock(mutex_);
  // An arrival waits longer than this if it falls into the part of a stall that lies beyond it.
  Micros excess = evidence.excesses.max().value_or(0us);
  while (excess > 1us && evidence.excesses.total_beyond(excess) < kShareOfTime * evidence.time)
    excess *= 0.98;
  return excess;
}

}  // namespace walprobe::experiment
