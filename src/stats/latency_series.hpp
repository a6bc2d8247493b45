#pragma once

#include <optional>

#include "stats/time_series.hpp"

namespace walprobe {

// Commit latency against time. Position i covers the commits due in window i.
struct LatencySeries {
  Seconds window{};
  std::vector<std::uint64_t> commits;
  std::vector<std::optional<Micros>> mean;
  std::vector<std::optional<Micros>> max;
};

LatencySeries series_of(const stats::TimeSeries& series);

}  // namespace walprobe
