// Prefixes for a command, under which its calls misbehave.
#pragma once

#include "tests/support/cli.hpp"

namespace walprobe::testing {

// preload.cpp lists the faults.
inline Arguments with_shim(const std::string& fault) {
  return {"env", "SHIM=" + fault, "LD_PRELOAD=" + built_program("libpreload_shim.so")};
}

inline Arguments with_filter(long call, int error) {
  return {built_program("filter_call"), std::to_string(call), std::to_string(error)};
}

}  // namespace walprobe::testing
