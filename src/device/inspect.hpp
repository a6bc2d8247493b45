#pragma once

#include "device/system.hpp"
#include "device/target.hpp"
#include "os/files/posix_file.hpp"

namespace walprobe::device {

// What the system claims about `path`, a directory or a block device. Reads only, so --dry-run can
// use it.
Target inspect(const std::string& path, const System& system = {});

// The directories of running PostgreSQL servers that share a file system or a drive with it.
std::vector<std::string> live_servers_beside(const Target& target, const System& system = {});

// Notes the sync calls that a stub answers. That needs no file, and so suits a raw device too.
void find_stubbed_syncs(Target& target);

// What the whole system has dirtied in the page cache since it booted.
std::optional<std::uint64_t> bytes_dirtied(const System& system);

// One block device, from its directory in sysfs and from the drive's own answers.

// Fills in everything but the device's place in the stack. `directory` has its symbolic links
// resolved.
Device describe_device(const System& system, const std::string& directory);

// What the layers between a file system and its drives do.

// Fills in the layout, mode, origin and fullness of an md, device-mapper, bcache or ZFS volume.
void describe_layer(const System& system, const std::string& directory, Device& device);

// Follows `target.path` down through mounts and block devices, as far as the system shows them.
void follow_stack(const System& system, Target& target);

}  // namespace walprobe::device
