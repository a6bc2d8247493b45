#pragma once

#include <source_location>

namespace walprobe {

// For what is true unless walprobe itself has a bug. Throws, so that scratch files still go.
void invariant(bool holds, std::source_location place = std::source_location::current());

}  // namespace walprobe
