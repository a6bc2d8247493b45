#pragma once

#include <algorithm>
#include <vector>

#include "base/units.hpp"

namespace walprobe::stats {

// Latency against time, in a fixed number of equal windows. Not thread-safe: keep one per thread.
class TimeSeries {
 public:
  struct Window {
    std::uint64_t count = 0;
    Micros total{};
    Nanos max{};
  };

  TimeSeries(Nanos window, std::size_t windows) : width_(window), windows_(windows) {}

  // A sample past the last window doubles the width of all, so that memory stays fixed.
  void record(Nanos at, Nanos latency, std::uint64_t times = 1);
  // `other` must have been made with the same arguments.
  void merge(TimeSeries other);

  Nanos width() const { return width_; }
  // Up to the last window that has a sample.
  std::span<const Window> windows() const;

 private:
  void widen();

  Nanos width_;
  std::vector<Window> windows_;
};

}  // namespace walprobe::stats
