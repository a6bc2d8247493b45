#pragma once

#include "os/posix_file.hpp"
#include "reports/model/target.hpp"

namespace walprobe::device {

// What the system claims about `path`. Reads only, so --dry-run can use it.
Target inspect(const std::string& path);

// Tries once each call that the server needs, on files that it makes in `scratch`, and notes in
// `target` those that are missing or do nothing. Throws IoError for any other failure.
void try_calls(os::PosixDirectory& scratch, Target& target);

// Flushes that the leaf devices have completed so far. Null where they are not counted.
std::optional<std::uint64_t> flush_count(const Target& target);

}  // namespace walprobe::device
