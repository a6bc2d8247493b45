// Choices inside the WAL and the checkpointer that probes compare.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

enum class WritePath {
  page,       // One call per page, as before PostgreSQL 8.1.
  multipage,  // One call for pages that are adjacent in the ring, as today.
  vectored,   // One call even across the ring's wrap. In no release.
};
constexpr auto names_of(WritePath) { return names("page", "multipage", "vectored"); }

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

  void fields(auto& field) {
    field("completion_target", completion_target);
    field("nap_seconds", nap);
    field("smooth_threshold", smooth_threshold);
    field("smooth_margin", smooth_margin);
    field("smooth_nap_seconds", smooth_nap);
    field("backoff_threshold_seconds", backoff_threshold);
    field("backoff_ratio", backoff_ratio);
    field("backoff_limit_seconds", backoff_limit);
    field("spread_share", spread_share);
    field("spread_nap_seconds", spread_nap);
    field("chunk_bytes", chunk_bytes);
    field("file_bytes", file_bytes);
  }
};

// "NAME=VALUE", as given to --schedule. Throws UsageError.
void set_parameter(ScheduleParameters& parameters, std::string_view assignment);
// For a checkpoint that many times shorter: times and sizes shrink, and shares stay.
ScheduleParameters scaled_down(ScheduleParameters parameters, double scale);

}  // namespace walprobe
