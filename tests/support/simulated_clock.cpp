#include "tests/support/simulated_clock.hpp"

#include "base/invariant.hpp"

namespace walprobe::testing {
namespace {

// ThreadSanitizer finds no race between threads that take turns, so its build lets them overlap.
#ifdef WALPROBE_OVERLAP_SIMULATED_THREADS
constexpr unsigned kMostRunning = UINT32_MAX;
#else
constexpr unsigned kMostRunning = 1;
#endif

}  // namespace

SimulatedClock::SimulatedClock() {
  invariant(os::thread_scheduler == nullptr);
  os::thread_scheduler = this;
}

SimulatedClock::~SimulatedClock() { os::thread_scheduler = nullptr; }

void SimulatedClock::sleep_until(Nanos time) {
  if (time <= now()) return;
  BlockedThread thread;
  std::unique_lock lock(mutex_);
  sleepers_.emplace(time, &thread);
  block(thread, lock);
}

void SimulatedClock::block_until(const std::function<bool()>& is_over) {
  BlockedThread thread{is_over};
  std::unique_lock lock(mutex_);
  waiters_.push_back(&thread);
  block(thread, lock);
}

SimulatedClock::Ticket SimulatedClock::expect_thread() {
  const std::lock_guard lock(mutex_);
  BlockedThread& thread = expected_[++last_ticket_];
  thread.is_over = [] { return true; };
  waiters_.push_back(&thread);
  return last_ticket_;
}

void SimulatedClock::enter(Ticket ticket) {
  std::unique_lock lock(mutex_);
  BlockedThread& thread = expected_.at(ticket);
  thread.woken.wait(lock, [&] { return thread.may_run; });
  expected_.erase(ticket);
}

void SimulatedClock::leave() {
  const std::lock_guard lock(mutex_);
  stop_running();
}

void SimulatedClock::block(BlockedThread& thread, std::unique_lock<std::mutex>& lock) {
  stop_running();
  thread.woken.wait(lock, [&] { return thread.may_run; });
}

void SimulatedClock::stop_running() {
  if (--running_ > 0) return;
  wake_those_whose_wait_is_over();
  if (running_ == 0) wake_first_sleepers();
}

void SimulatedClock::wake_those_whose_wait_is_over() {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end() && running_ < kMostRunning;) {
    const bool is_over = (*waiter)->is_over();
    if (is_over) wake(**waiter);
    waiter = is_over ? waiters_.erase(waiter) : std::next(waiter);
  }
}

void SimulatedClock::wake_first_sleepers() {
  // With no sleeper either, the threads are deadlocked.
  invariant(!sleepers_.empty());
  now_ = sleepers_.begin()->first;
  while (!sleepers_.empty() && sleepers_.begin()->first == now() && running_ < kMostRunning)
    wake(*sleepers_.extract(sleepers_.begin()).mapped());
}

void SimulatedClock::wake(BlockedThread& thread) {
  ++running_;
  thread.may_run = true;
  thread.woken.notify_one();
}

}  // namespace walprobe::testing
