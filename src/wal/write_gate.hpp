#pragma once

#include "wal/signal.hpp"

namespace walprobe::wal {

// The server's WALWriteLock. Followers never queue for it: the leader's flush has most likely
// covered them, so they all wake together and look.
class WriteGate {
 public:
  // True with the gate held. Otherwise returns, without it, once the holder has let go.
  bool acquire_or_wait() {
    const std::uint64_t seen = turns_;
    std::uint64_t expected = seen;
    if (seen % 2 == 0 && turns_.compare_exchange_strong(expected, seen + 1)) return true;
    if (seen % 2 == 1) released_.wait([&] { return turns_ != seen; });
    return false;
  }

  void unlock() {
    ++turns_;
    released_.announce();
  }

 private:
  alignas(kCacheLineBytes) std::atomic<std::uint64_t> turns_ = 0;  // Odd while held.
  Signal released_;
};

}  // namespace walprobe::wal
