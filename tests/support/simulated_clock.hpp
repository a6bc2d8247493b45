// A fake clock for any number of threads. When every other thread of the process is asleep, on this
// clock or on a lock, time jumps to the next wake-up. Work therefore takes no time, however busy
// the machine is.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <thread>

#include "os/clock.hpp"

namespace walprobe::testing {

class SimulatedClock final : public os::Clock {
 public:
  SimulatedClock();
  ~SimulatedClock() override;

  Nanos now() override { return now_; }
  void sleep_until(Nanos time) override;
  Nanos wall_time_at(Nanos moment) override { return moment; }

 private:
  void advance_when_idle();

  std::atomic<Nanos> now_ = Nanos(1s);
  std::mutex mutex_;
  std::multimap<Nanos, std::condition_variable*> sleepers_;
  std::atomic<bool> stop_ = false;
  std::thread thread_;
};

}  // namespace walprobe::testing
