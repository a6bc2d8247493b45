#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>

namespace walprobe::os {

// A thread whose error reaches the thread that started it.
class Task {
 public:
  // `stop` must make `work` return soon. It is called if this is destroyed before `finish`.
  Task(std::function<void()> work, std::function<void()> stop);
  ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  const std::atomic<bool>& running() const { return running_; }
  const std::atomic<bool>& failed() const { return failed_; }
  // Waits for the work to end, and throws what it threw.
  void finish();

 private:
  void join();

  std::function<void()> stop_;
  std::atomic<bool> running_ = true;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

// Runs `client(0)` to `client(count - 1)` at once, starting when all are ready; a single one runs
// on this thread. Sets `stop` at the first error, and throws that error when all have ended.
void run_together(unsigned count, std::atomic<bool>& stop, const std::function<void()>& when_ready,
                  const std::function<void(unsigned)>& client);

}  // namespace walprobe::os
