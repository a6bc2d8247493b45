#pragma once

namespace walprobe {

// From the project() line of CMakeLists.txt.
constexpr const char* kVersion = WALPROBE_VERSION;

}  // namespace walprobe
