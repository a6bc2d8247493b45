#include "tests/lab/server/awake.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace lab {
namespace {

// On a larger machine this would waste more than the lab is worth.
constexpr int kMostProcessors = 4;

void fill_idle_time(const std::stop_token& stop, unsigned processor) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(processor, &only);
  const sched_param none{};
  if (::sched_setaffinity(0, sizeof only, &only) != 0) return;
  if (::sched_setscheduler(0, SCHED_IDLE, &none) != 0) return;
  // Work for the kernel: time in user mode would be reported as another program's load.
  std::array<char, 1024> noise{};
  while (!stop.stop_requested() && ::syscall(SYS_getrandom, noise.data(), noise.size(), 0) > 0) {
    std::this_thread::yield();
  }
}

}  // namespace

std::vector<std::jthread> keep_processors_awake() {
  std::vector<std::jthread> threads;
  cpu_set_t usable;
  if (::sched_getaffinity(0, sizeof usable, &usable) != 0 || CPU_COUNT(&usable) > kMostProcessors) {
    return threads;
  }
  for (unsigned processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &usable)) threads.emplace_back(fill_idle_time, processor);
  }
  return threads;
}

}  // namespace lab
