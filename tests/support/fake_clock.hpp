#pragma once

#include <algorithm>
#include <atomic>

#include "os/clock.hpp"

namespace walprobe::testing {

// Time passes only when someone sleeps. For one thread, or for tests that ignore time.
class FakeClock final : public os::Clock {
 public:
  Nanos now() override { return tick > 0ns ? now_ = now_.load() + tick : now_.load(); }
  void sleep_until(Nanos time) override { now_ = std::max(now_.load(), time); }

  Nanos wall_time_at(Nanos moment) override { return moment; }
  Nanos paused() override { return paused_; }
  void pause_for(Nanos time) {
    sleep_for(time);
    paused_ += time;
  }

  Nanos tick{};  // Each look at the clock takes this long.

 private:
  Nanos paused_{};
  std::atomic<Nanos> now_ = Nanos(1s);
};

}  // namespace walprobe::testing
