// Where one thread waits for another. Simulated time may pass only while every thread is blocked,
// so a simulation has to know of each wait that can last through a sleep or a call to the disk.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

namespace walprobe::os {

// Decides when each thread runs. Only tests have one.
class ThreadScheduler {
 public:
  using Ticket = std::uint64_t;

  virtual ~ThreadScheduler() = default;
  // A thread's parent takes a ticket. The thread hands it in before its work, and leaves after it.
  virtual Ticket expect_thread() = 0;
  virtual void enter(Ticket ticket) = 0;
  virtual void leave() = 0;
  // `is_over` may be called by any thread, but only while all others are blocked.
  virtual void block_until(const std::function<bool()>& is_over) = 0;
};

// Of this thread, and of each Task that it starts.
inline thread_local ThreadScheduler* thread_scheduler = nullptr;

// Call this just before a wait that ends when `is_over`. In a simulation it does the waiting, and
// otherwise nothing.
void announce_wait(const auto& is_over) {
  while (thread_scheduler != nullptr && !is_over()) thread_scheduler->block_until(is_over);
}

// A mutex that may be held through a sleep or a call to the disk.
class Mutex {
 public:
  void lock() {
    if (thread_scheduler == nullptr) return mutex_.lock();
    while (!try_lock()) announce_wait([this] { return !held_; });
  }
  bool try_lock() {
    if (!mutex_.try_lock()) return false;
    held_.store(true, std::memory_order_relaxed);
    return true;
  }
  void unlock() {
    held_.store(false, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> held_ = false;  // Only a simulation reads it.
};

}  // namespace walprobe::os
