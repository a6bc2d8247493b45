// Calls that show what a file system, or something in front of it, really does with a request.
#pragma once

#include <optional>

#include "os/files/posix_file.hpp"

namespace walprobe::os {

// A pipe cannot be synced, so only a stub says that it was.
bool fsync_is_stubbed();
bool fdatasync_is_stubbed();
// Whether an existing file, opened with this flag, has it. Tries openat, which walprobe uses, and
// open, which the server uses: a preloaded library may wrap only one of them.
bool keeps_sync_flag(const PosixDirectory& directory, const std::string& name, WriteSync sync);
void truncate(PosixFile& file, std::uint64_t bytes);
void allocate(PosixFile& file, std::uint64_t bytes);  // fallocate
void make_hard_link(const PosixDirectory& directory, const std::string& to,
                    const std::string& name);
void make_symbolic_link(const PosixDirectory& directory, const std::string& to,
                        const std::string& name);
void open_to_all(const PosixDirectory& directory);
bool on_one_filesystem(const PosixDirectory& one, const PosixDirectory& other);

}  // namespace walprobe::os
