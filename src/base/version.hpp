#pragma once

#include <optional>
#include <string>

namespace walprobe {

// Of every JSON document.
constexpr unsigned kSchemaVersion = 1;

struct Tool {
  std::string name = "walprobe";
  std::string version;
  std::optional<std::string> commit;  // Null if it was not built from a git checkout.

  // "walprobe 1.1.0 (commit 3c4265a81f02)"
  std::string described() const {
    return name + (version.empty() ? "" : " " + version) +
           (commit ? " (commit " + *commit + ")" : "");
  }
};

// The version is that of the project() line in CMakeLists.txt.
Tool this_tool();

}  // namespace walprobe
