#pragma once

#include "device/system.hpp"
#include "device/target.hpp"

namespace walprobe::device {

// Follows `target.path` down through mounts and block devices, as far as the system shows them.
void follow_stack(const System& system, Target& target);

}  // namespace walprobe::device
