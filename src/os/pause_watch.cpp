#include "os/pause_watch.hpp"

#include <utility>

namespace walprobe::os {
namespace {

constexpr Nanos kLookEvery = 20ms;
// No pause that is long enough to pass for a stall may go unseen.
constexpr Nanos kShortestPause = 100ms;

}  // namespace

PauseWatch::PauseWatch()
    : looks_(
          [this] {
            for (; !stop_; sleep_for(kLookEvery)) paused();
          },
          [this] { stop_ = true; }) {}

Nanos PauseWatch::paused() {
  const std::lock_guard lock(mutex_);
  const Nanos cpu = cpu_time();
  const Nanos look = now();
  const Nanos gap = look - std::exchange(last_look_, look);
  // Our own clients can keep this thread off the CPUs, which does not count as a pause.
  const Nanos worked = cpu - std::exchange(last_cpu_, cpu);
  if (gap >= kShortestPause && worked < gap / 2) paused_ += gap;
  return paused_;
}

}  // namespace walprobe::os
