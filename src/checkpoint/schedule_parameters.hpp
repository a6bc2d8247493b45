// The figures that tune the checkpoint schedules.
#pragma once

#include "base/units.hpp"

namespace walprobe {

// For the checkpoint schedules, sized for a checkpoint_timeout of five minutes.
struct ScheduleParameters {
  // For all of them, as in the original trials: at 0.9 `classic` has no time left for its fsyncs.
  double completion_target = 0.7;
  Seconds nap = 100ms;
  double smooth_threshold = 0.3;
  double smooth_margin = 0.5;
  Seconds smooth_nap = 200ms;
  Seconds backoff_threshold = 1s;
  double backoff_ratio = 1;
  Seconds backoff_limit = 10s;
  double spread_share = 0.1;
  Seconds spread_nap = 100ms;
  std::uint64_t chunk_bytes = 32 * kMiB;
  std::uint64_t file_bytes = kGiB;
};

// "NAME=VALUE", as given to --schedule. Throws UsageError.
void set_parameter(ScheduleParameters& parameters, std::string_view assignment);
// For a checkpoint that is `scale` times shorter: times and sizes shrink, and shares stay.
ScheduleParameters scaled_down(ScheduleParameters parameters, double scale);

}  // namespace walprobe
