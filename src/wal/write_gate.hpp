#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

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
    // Some microseconds: a write to RAM ends sooner than a thread could sleep and wake.
    constexpr int kSpins = 200;
    for (int spin = 0; spin < kSpins; ++spin) {
      if (turns_ != seen) return;
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    released_.wait(lock, [&] { return turns_ != seen; });
    --sleepers_;
  }

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> turns_ = 0;  // Odd while held.
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable released_;
};

}  // namespace walprobe::wal
