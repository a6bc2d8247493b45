#pragma once

#include <string>

namespace walprobe {

// From the project() line of CMakeLists.txt.
constexpr const char* kVersion = WALPROBE_VERSION;

// Of every JSON document.
constexpr unsigned kSchemaVersion = 1;

struct Tool {
  std::string name = "walprobe";
  std::string version;
};

}  // namespace walprobe
