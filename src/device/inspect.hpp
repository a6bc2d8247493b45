#pragma once

#include "device/system.hpp"
#include "device/target.hpp"
#include "os/posix_file.hpp"

namespace walprobe::device {

// What the system claims about `path`, a directory or a block device. Reads only, so --dry-run can
// use it.
Target inspect(const std::string& path, const System& system = {});

// Tries once each call that the server needs, on files that it makes in `scratch`, and notes in
// `target` those that are missing or do nothing. Throws IoError for any other failure.
void try_calls(os::PosixDirectory& scratch, Target& target);
// The part of that which needs no file, and so suits a raw device too.
void find_stubbed_syncs(Target& target);

// What one leaf device has completed since boot, for every process.
struct Activity {
  std::uint64_t sectors_written = 0;  // Of 512 bytes.
  std::uint64_t flushes = 0;
  std::chrono::milliseconds flush_time{};
};

// One for each leaf. Empty unless all of them count their flushes.
std::vector<Activity> leaf_activity(const Target& target, const System& system = {});
// Flushes that the leaf devices have completed so far. Null where they are not counted.
std::optional<std::uint64_t> flush_count(const Target& target, const System& system = {});

// What the whole system has dirtied in the page cache since it booted.
std::optional<std::uint64_t> bytes_dirtied(const System& system);

}  // namespace walprobe::device
