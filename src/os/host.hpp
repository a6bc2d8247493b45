#pragma once

#include <cstdint>
#include <string>

namespace walprobe::os {

std::string host_name();
std::string kernel_release();
// Those that this process may run on.
unsigned usable_cpus();
// Different on every call.
std::uint64_t fresh_seed();

}  // namespace walprobe::os
