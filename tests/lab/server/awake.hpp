#pragma once

#include <thread>
#include <vector>

namespace lab {

// A hypervisor can take milliseconds to wake a processor that went idle, which would blur every
// model's timing. While they live, these threads use up the idle time, and no other.
[[nodiscard]] std::vector<std::jthread> keep_processors_awake();

}  // namespace lab
