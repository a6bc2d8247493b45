// What the fixture and the disk program say to each other: one Request, then one Counters.
#pragma once

#include <cstdint>
#include <optional>

#include "tests/lab/model.hpp"

namespace lab {

// Since the model was last set.
struct Counters {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t flushes = 0;
  std::uint64_t bytes_written = 0;
  // What a power cut would drop now.
  std::uint64_t volatile_bytes = 0;
  // When the burst credits first ran out. The steady clock is the same in every process.
  std::optional<Clock::time_point> credits_exhausted;
};

enum class Command { count, set_model, settle, make_resident, stall, cut, cut_and_tear, power_on };

struct Request {
  Command command = Command::count;
  Model model;
  Duration stall{};
  std::uint64_t seed = 0;
};

// A process that waits for the disk cannot be killed, so no stall may last for ever.
inline constexpr Duration longest_stall = std::chrono::minutes{1};

// The one file that the disk program serves.
inline constexpr const char* image_name = "disk";

}  // namespace lab
