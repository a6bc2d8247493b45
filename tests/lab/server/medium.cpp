#include "tests/lab/server/medium.hpp"

#include <algorithm>
#include <cmath>

namespace lab {
namespace {

double in_seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>{seconds});
}

double ratio(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

}  // namespace

Medium::Medium(const Model& model, std::uint64_t disk_bytes, Clock::time_point now)
    : model_{model},
      disk_bytes_{disk_bytes},
      spun_up_{now},
      free_at_{now},
      credit_bytes_{static_cast<double>(model.burst_bytes)},
      credits_counted_{now} {}

Clock::time_point Medium::occupy(Duration duration, Clock::time_point now) {
  free_at_ = std::max(free_at_, now) + duration;
  return free_at_;
}

Clock::time_point Medium::access(Extent extent, Clock::time_point now) {
  if (model_.rpm > 0) {
    occupy(seek_time(extent.offset / model_.track_bytes), now);
    occupy(rotation_wait(extent.offset, free_at_), now);
    head_track_ = (extent.offset + extent.bytes) / model_.track_bytes;
  }
  return stream(extent.bytes, now);
}

Clock::time_point Medium::stream(std::uint64_t bytes, Clock::time_point now) {
  const double seconds = model_.rpm > 0 ? turn_seconds() * ratio(bytes, model_.track_bytes)
                                        : ratio(bytes, model_.bytes_per_second);
  occupy(from_seconds(seconds), now);
  if (model_.burst_bytes > 0) spend_credits(bytes);
  return free_at_;
}

// An arm accelerates half the way and brakes the rest, so time grows with the root of distance.
Duration Medium::seek_time(std::uint64_t track) const {
  if (track == head_track_) return {};
  const std::uint64_t tracks = std::max(track, head_track_) - std::min(track, head_track_);
  const double share = std::sqrt(ratio((tracks - 1) * model_.track_bytes, disk_bytes_));
  return model_.shortest_seek +
         from_seconds(share * in_seconds(model_.longest_seek - model_.shortest_seek));
}

Duration Medium::rotation_wait(std::uint64_t offset, Clock::time_point now) const {
  const double head = in_seconds(now - spun_up_) / turn_seconds();
  const double ahead = ratio(offset % model_.track_bytes, model_.track_bytes) - head;
  const double turns = ahead - std::floor(ahead);
  // A queued write that continues the last one must not lose a turn to rounding.
  constexpr double rounding = 1e-5;
  return turns > 1 - rounding ? Duration{} : from_seconds(turns * turn_seconds());
}

void Medium::spend_credits(std::uint64_t bytes) {
  const auto baseline = static_cast<double>(model_.baseline_bytes_per_second);
  const double earned = baseline * in_seconds(free_at_ - credits_counted_);
  credit_bytes_ = std::min(credit_bytes_ + earned, static_cast<double>(model_.burst_bytes));
  credit_bytes_ -= static_cast<double>(bytes);
  if (credit_bytes_ < 0) {
    if (!credits_exhausted_) credits_exhausted_ = free_at_;
    free_at_ += from_seconds(-credit_bytes_ / baseline);
    credit_bytes_ = 0;
  }
  credits_counted_ = free_at_;
}

}  // namespace lab
