#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "os/processes/blocking.hpp"
#include "wal/spin.hpp"

namespace walprobe::wal {

// The server's WALWriteLock. Followers never queue for it: the leader's flush has most likely
// covered them, so they all wake together and look.
class WriteGate {
 public:
  // True with the gate held. Otherwise returns, without it, once the holder has let go.
  bool acquire_or_wait() {
    const std::uint64_t seen = turns_;
    std::uint64_t expected = seen;
    if (seen % 2 == 0) return turns_.compare_exchange_strong(expected, seen + 1);
    wait_for_turn_after(seen);
    return false;
  }

  // Whether holders lately let go sooner than a thread could sleep and wake, as with a log in RAM.
  // On a real disk followers sleep at once, as the server's do.
  void expect_brief_holds(bool brief) { brief_.store(brief, std::memory_order_relaxed); }

  void unlock() {
    ++turns_;
    if (sleepers_ == 0) return;
    // Waits out anyone between their last look and their sleep.
    {
      const std::lock_guard lock(mutex_);
    }
    released_.notify_all();
  }

 private:
  void wait_for_turn_after(std::uint64_t seen) {
    os::announce_wait([&] { return turns_ != seen; });
    // Yielding, not spinning, so that other clients can insert meanwhile and share the next flush.
    constexpr int kYields = 10;
    for (int look = 0; look < kYields && brief_.load(std::memory_order_relaxed); ++look) {
      if (turns_ != seen) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    released_.wait(lock, [&] { return turns_ != seen; });
    --sleepers_;
  }

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> turns_ = 0;  // Odd while held.
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> brief_ = false;
  std::mutex mutex_;
  std::condition_variable released_;
};

}  // namespace walprobe::wal
