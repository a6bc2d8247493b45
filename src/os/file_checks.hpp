// Calls that show what a file system, or something in front of it, really does with a request.
#pragma once

#include <optional>

#include "os/posix_file.hpp"

namespace walprobe::os {

// A pipe cannot be synced, so only a stub says that it was.
bool fsync_is_stubbed();
bool fdatasync_is_stubbed();
// Whether an existing file, opened with this flag, has it. Tries openat, which walprobe uses, and
// open, which the server uses: a preloaded library may wrap only one of them.
bool keeps_sync_flag(const PosixDirectory& directory, const std::string& name, WriteSync sync);
void truncate(PosixFile& file, std::uint64_t bytes);

// Zeros mean that the file has no direct I/O.
struct DirectAlignment {
  std::uint64_t memory_bytes = 0;
  std::uint64_t offset_bytes = 0;
};

// From statx. Null before Linux 6.1, and on file systems that do not say.
std::optional<DirectAlignment> claimed_alignment(const PosixFile& file);
// Whether any page among the file's first `bytes` is in the page cache. Null if it cannot be
// mapped.
std::optional<bool> has_cached_pages(const PosixFile& file, std::uint64_t bytes);
// What the whole system has dirtied in the page cache since it booted.
std::optional<std::uint64_t> bytes_dirtied();
// Files made in a btrfs directory from now on are rewritten in place. False if that was refused.
bool disable_copy_on_write(const PosixDirectory& directory);

}  // namespace walprobe::os
