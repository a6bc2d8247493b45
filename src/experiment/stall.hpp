#pragma once

#include <string>

#include "base/units.hpp"

namespace walprobe {

struct Stall {
  std::string started_at;  // RFC 3339
  Micros duration{};
  std::string probe;
};

}  // namespace walprobe
