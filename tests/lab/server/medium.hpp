// When the medium finishes a transfer. It does one at a time, in the order asked.
#pragma once

#include <cstdint>
#include <optional>

#include "tests/lab/model.hpp"
#include "tests/lab/server/store.hpp"

namespace lab {

class Medium {
 public:
  Medium(const Model& model, std::uint64_t disk_bytes, Clock::time_point now);

  // Moves the head to the extent, waits for it to come round, and transfers it.
  Clock::time_point access(Extent extent, Clock::time_point now);
  // Transfers with no positioning, as a cache does when it writes out in large batches.
  Clock::time_point stream(std::uint64_t bytes, Clock::time_point now);
  Clock::time_point occupy(Duration duration, Clock::time_point now);

  std::optional<Clock::time_point> credits_exhausted() const { return credits_exhausted_; }

 private:
  Duration seek_time(std::uint64_t track) const;
  Duration rotation_wait(std::uint64_t offset, Clock::time_point now) const;
  void spend_credits(std::uint64_t bytes);
  double turn_seconds() const { return 60 / model_.rpm; }

  Model model_;
  std::uint64_t disk_bytes_;
  Clock::time_point spun_up_;
  Clock::time_point free_at_;
  std::uint64_t head_track_ = 0;
  double credit_bytes_;
  Clock::time_point credits_counted_;
  std::optional<Clock::time_point> credits_exhausted_;
};

}  // namespace lab
