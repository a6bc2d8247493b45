#include "os/processes/threads.hpp"

#include <deque>
#include <latch>
#include <system_error>

#include "base/errors.hpp"
#include "os/processes/blocking.hpp"

namespace walprobe::os {
namespace {

void wait_for(const std::latch& latch) {
  announce_wait([&] { return latch.try_wait(); });
  latch.wait();
}

}  // namespace

Task::Task(std::function<void()> work, std::function<void()> stop) : stop_(std::move(stop)) {
  ThreadScheduler* const scheduler = thread_scheduler;
  const ThreadScheduler::Ticket ticket = scheduler != nullptr ? scheduler->expect_thread() : 0;
  try {
    thread_ = std::thread([this, work = std::move(work), scheduler, ticket] {
      thread_scheduler = scheduler;
      if (scheduler != nullptr) scheduler->enter(ticket);
      try {
        work();
      } catch (...) {
        error_ = std::current_exception();
        failed_ = true;
      }
      running_ = false;
      if (scheduler != nullptr) scheduler->leave();
    });
  } catch (const std::system_error& error) {
    throw IoError(error.code().value(), "starting a thread", "this host");
  }
}

Task::~Task() {
  if (!thread_.joinable()) return;
  stop_();
  join();
}

void Task::join() {
  announce_wait([this] { return !running_; });
  thread_.join();
}

void Task::finish() {
  join();
  if (error_) std::rethrow_exception(error_);
}

void run_together(unsigned count, std::atomic<bool>& stop, const std::function<void()>& when_ready,
                  const std::function<void(unsigned)>& client) {
  if (count == 1) {
    when_ready();
    return client(0);
  }
  std::latch ready(count);
  std::latch go(1);
  const auto work = [&](unsigned number) {
    ready.count_down();
    wait_for(go);
    try {
      if (!stop) client(number);
    } catch (...) {
      stop = true;
      throw;
    }
  };
  const auto abandon = [&] {
    stop = true;
    if (!go.try_wait()) go.count_down();
  };
  std::deque<Task> tasks;
  for (unsigned number = 0; number < count; ++number) {
    tasks.emplace_back([&work, number] { work(number); }, abandon);
  }
  wait_for(ready);
  when_ready();
  go.count_down();
  for (Task& task : tasks) task.finish();
}

}  // namespace walprobe::os
