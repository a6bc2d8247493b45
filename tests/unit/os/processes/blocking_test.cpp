#include "os/processes/blocking.hpp"
#include "os/processes/threads.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

// Who got the lock, in order. Many of the threads want it at the same moment.
std::vector<unsigned> turns_at_a_lock() {
  SimulatedClock clock;
  os::Mutex mutex;
  std::vector<unsigned> turns;
  std::atomic<bool> stop = false;
  const Nanos began = clock.now();
  os::run_together(
      8, stop, [] {},
      [&](unsigned thread) {
        for (int turn = 0; turn < 50; ++turn) {
          const std::lock_guard lock(mutex);
          turns.push_back(thread);
          clock.sleep_for(1ms);
        }
        clock.sleep_until(began + 1s);
        const std::lock_guard lock(mutex);
        turns.push_back(thread);
        clock.sleep_for(1ms);
      });
  CHECK(clock.now() - began == 1s + 8ms);
  return turns;
}

TEST_CASE("simulated threads wait in simulated time, and always in the same order", "[timing]") {
  const std::vector<unsigned> first = turns_at_a_lock();
  CHECK(first.size() == 408);
  for (int repeat = 0; repeat < 20; ++repeat) CHECK(turns_at_a_lock() == first);
}

}  // namespace
}  // namespace walprobe::testing
