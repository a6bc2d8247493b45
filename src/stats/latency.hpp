// The usual figures of a histogram.
#pragma once

#include <span>

#include "stats/histogram.hpp"
#include "stats/rate.hpp"

namespace walprobe {

struct Latency {
  std::optional<std::uint64_t> count;
  std::optional<Micros> mean;
  std::optional<Micros> p50;
  std::optional<Micros> p90;
  std::optional<Micros> p99;
  std::optional<Micros> p999;
  std::optional<Micros> max;
  std::optional<std::string> histogram;
  std::optional<Interval> p99_ci95;  // In microseconds.
};

// `peaks` has the slowest sample of each stretch of time, in order. They show whether the slow
// samples came in clumps, which widens the interval of the p99.
Latency latency_of(const stats::Histogram& histogram, std::span<const Nanos> peaks = {});

}  // namespace walprobe
