#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace walprobe::os {

std::string host_name();
std::string kernel_release();
// Changes at every boot. Null where /proc is hidden.
std::optional<std::string> boot_id();
// The number of CPUs that this process may run on.
unsigned usable_cpus();
// Different on every call.
std::uint64_t fresh_seed();

std::uint64_t memory_page_bytes();

}  // namespace walprobe::os
