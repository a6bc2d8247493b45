#pragma once

#include <cstdlib>

namespace walprobe::testing {

// Under `./dev thorough`, tests do all the repetitions that CI has no time for.
inline bool thorough() { return std::getenv("WALPROBE_THOROUGH") != nullptr; }

}  // namespace walprobe::testing
