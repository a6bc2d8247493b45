#pragma once

#include <optional>
#include <string>

namespace walprobe {

struct Host {
  std::string name;
  std::string kernel;
  std::optional<unsigned> cpus;
};

}  // namespace walprobe
