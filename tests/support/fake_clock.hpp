#pragma once

#include <algorithm>
#include <atomic>

#include "os/clock.hpp"

namespace walprobe::testing {

// Time passes only when someone sleeps. For one thread, or for tests that ignore time.
class FakeClock final : public os::Clock {
 public:
  Nanos now() override { return now_; }
  void sleep_until(Nanos time) override { now_ = std::max(now_.load(), time); }

 private:
  std::atomic<Nanos> now_ = Nanos(1s);
};

}  // namespace walprobe::testing
