// A capped volume lets a burst through, so what it takes flat out shows only after a while.
#pragma once

#include "stats/rate.hpp"

namespace walprobe::probes {

// A cap that is near may hold a request for a slice of time, or until the next second begins.
constexpr Nanos kThrottledWait = 500ms;

// Whether the rates of successive rounds show that the burst has ended.
bool has_stepped_down(const std::vector<double>& rounds);
// Over the rounds after the burst; or over the later half, which is as far past it as there is.
double lasting_rate(const Rate& rate);

}  // namespace walprobe::probes
