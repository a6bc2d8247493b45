#pragma once

#include <optional>
#include <span>

namespace walprobe::stats {

struct Step {
  std::size_t at = 0;  // The first window at the lower rate.
  double before = 0;
  double after = 0;
};

// A drop by a third or more that lasts to the end of the series, and for at least `shortest`
// windows. A dip that recovers is not one.
std::optional<Step> find_step_down(std::span<const double> rates, std::size_t shortest);

}  // namespace walprobe::stats
