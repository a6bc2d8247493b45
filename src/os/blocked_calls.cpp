#include "os/blocked_calls.hpp"

#include <mutex>

namespace walprobe::os {
namespace {

struct ThreadCall;

struct CallRegistry {
  std::mutex mutex;
  std::vector<ThreadCall*> threads;
  std::uint64_t threads_ever = 0;
};

CallRegistry& call_registry() {
  static CallRegistry registry;
  return registry;
}

struct ThreadCall {
  ThreadCall() {
    const std::lock_guard lock(call_registry().mutex);
    id = ++call_registry().threads_ever << 40U;
    call_registry().threads.push_back(this);
  }
  ~ThreadCall() {
    const std::lock_guard lock(call_registry().mutex);
    std::erase(call_registry().threads, this);
  }

  std::mutex mutex;  // Contended only while the watchdog looks.
  std::uint64_t id = 0;
  const char* name = nullptr;
  const std::string* path = nullptr;
};

thread_local ThreadCall this_thread_call;

}  // namespace

InCall::InCall(const char* name, const std::string& path) {
  ThreadCall& call = this_thread_call;
  const std::lock_guard lock(call.mutex);
  ++call.id;
  call.name = name;
  call.path = &path;
}

InCall::~InCall() {
  ThreadCall& call = this_thread_call;
  const std::lock_guard lock(call.mutex);
  call.path = nullptr;
}

std::vector<CallInFlight> calls_in_flight() {
  std::vector<CallInFlight> calls;
  const std::lock_guard registry_lock(call_registry().mutex);
  for (ThreadCall* call : call_registry().threads) {
    const std::lock_guard lock(call->mutex);
    if (call->path != nullptr) calls.push_back({call->id, call->name, *call->path});
  }
  return calls;
}

}  // namespace walprobe::os
