#pragma once

#include <cstddef>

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

}  // namespace walprobe::wal
