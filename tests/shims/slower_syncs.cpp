// Preloaded, makes a commit through fdatasync or fsync a fifth longer, and leaves the open_*
// methods alone. Whatever the disk's noise, they then have a true advantage of 20%.
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>

namespace {

using ShimClock = std::chrono::steady_clock;
thread_local ShimClock::time_point write_began;

long sync_slowly(long call, int file) {
  // The client's pause is part of a commit's cycle.
  constexpr std::chrono::microseconds kPause{50};
  const long result = ::syscall(call, file);
  if (write_began == ShimClock::time_point{}) return result;
  const auto now = ShimClock::now();
  const auto until = now + (now - write_began + kPause) / 5;
  write_began = {};
  while (ShimClock::now() < until) continue;  // A sleep would overshoot.
  return result;
}

}  // namespace

extern "C" {
ssize_t timed_pwrite(int file, const void* bytes, size_t size, off_t offset) __asm__("pwrite64");
int slower_fsync(int file) __asm__("fsync");
int slower_fdatasync(int file) __asm__("fdatasync");
}

ssize_t timed_pwrite(int file, const void* bytes, size_t size, off_t offset) {
  write_began = ShimClock::now();
  return ::syscall(SYS_pwrite64, file, bytes, size, offset);
}

int slower_fsync(int file) { return static_cast<int>(sync_slowly(SYS_fsync, file)); }
int slower_fdatasync(int file) { return static_cast<int>(sync_slowly(SYS_fdatasync, file)); }
