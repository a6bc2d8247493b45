// One block device, from its directory in sysfs and from the drive's own answers.
#pragma once

#include "device/system.hpp"
#include "device/target.hpp"

namespace walprobe::device {

// Fills in everything but the device's place in the stack. `directory` has its symbolic links
// resolved.
Device describe_device(const System& system, const std::string& directory);

}  // namespace walprobe::device
