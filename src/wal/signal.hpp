#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace walprobe::wal {

// Keeps what different threads write on different cache lines.
constexpr std::size_t kCacheLineBytes = 64;

// Tells the processor that this thread is spinning.
inline void relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Lets threads wait for a condition on atomics. Announcing costs one load while nobody sleeps.
class Signal {
 public:
  void wait(auto ready) {
    // Some microseconds: a copy or a write to RAM ends sooner than a thread could sleep and wake.
    constexpr int kSpins = 200;
    for (int spin = 0; spin < kSpins; ++spin) {
      if (ready()) return;
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, ready);
    --sleepers_;
  }

  // Call after a sequentially consistent store that may have made a condition true.
  void announce() {
    if (sleepers_ == 0) return;
    {
      const std::lock_guard lock(mutex_);
    }
    changed_.notify_all();
  }

 private:
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace walprobe::wal
