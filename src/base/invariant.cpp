#include "base/invariant.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace walprobe {

void invariant(bool holds, std::source_location place) {
  if (holds) return;
  throw std::logic_error(fmt::format("a bug in walprobe, at line {} of {}; please report it",
                                     place.line(), place.function_name()));
}

}  // namespace walprobe
