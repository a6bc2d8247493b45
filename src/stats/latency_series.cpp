#include "stats/latency_series.hpp"

namespace walprobe {

LatencySeries series_of(const stats::TimeSeries& series) {
  LatencySeries figures{.window = series.width()};
  for (const auto& window : series.windows()) {
    figures.commits.push_back(window.count);
    figures.mean.emplace_back();
    figures.max.emplace_back();
    if (window.count == 0) continue;
    figures.mean.back() = window.total / static_cast<double>(window.count);
    figures.max.back() = window.max;
  }
  return figures;
}

}  // namespace walprobe
