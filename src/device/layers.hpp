// What the layers between a file system and its drives do.
#pragma once

#include "device/system.hpp"
#include "device/target.hpp"

namespace walprobe::device {

// Fills in the layout, mode, origin and fullness of an md, device-mapper, bcache or ZFS volume.
void describe_layer(const System& system, const std::string& directory, Device& device);

}  // namespace walprobe::device
