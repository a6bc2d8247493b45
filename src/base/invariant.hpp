#pragma once

#include <source_location>

namespace walprobe {

// For what is true unless walprobe itself has a bug. Throws, so that scratch files are still
// removed.
void invariant(bool holds, std::source_location place = std::source_location::current());

}  // namespace walprobe
