// A fake clock for any number of threads. It counts those that are running. When none is, it wakes
// the one that has waited longest for something that has now happened, or else it moves time to the
// next wake-up. So work takes no time, and the threads run one by one, always in the same order.
//
// It governs the thread that made it, and each os::Task started from there.
// os/processes/blocking.hpp has the ways in which those may wait for each other.
#pragma once

#include <condition_variable>
#include <map>
#include <vector>

#include "os/clock.hpp"
#include "os/processes/blocking.hpp"

namespace walprobe::testing {

class SimulatedClock final : public os::Clock, os::ThreadScheduler {
 public:
  SimulatedClock();
  ~SimulatedClock() override;

  Nanos now() override { return now_; }
  void sleep_until(Nanos time) override;
  Nanos wall_time_at(Nanos moment) override { return moment; }

 private:
  struct BlockedThread {
    std::function<bool()> is_over;
    std::condition_variable woken;
    bool may_run = false;
  };

  Ticket expect_thread() override;
  void enter(Ticket ticket) override;
  void leave() override;
  void block_until(const std::function<bool()>& is_over) override;

  // These need `mutex_`.
  void block(BlockedThread& thread, std::unique_lock<std::mutex>& lock);
  void stop_running();
  void wake_those_whose_wait_is_over();
  void wake_first_sleepers();
  void wake(BlockedThread& thread);

  std::atomic<Nanos> now_ = Nanos(1s);
  std::mutex mutex_;
  unsigned running_ = 1;
  std::vector<BlockedThread*> waiters_;  // The longest wait first.
  std::multimap<Nanos, BlockedThread*> sleepers_;
  std::map<Ticket, BlockedThread> expected_;
  Ticket last_ticket_ = 0;
};

}  // namespace walprobe::testing
