// What one checkpoint did, in the engine or in a server.
#pragma once

#include "base/units.hpp"

namespace walprobe {

struct CheckpointFigures {
  Seconds started{};  // On the time axis of the row's series. The sync phase follows the writes.
  Seconds write{};
  Seconds sync{};
  Micros longest_fsync{};
  std::uint64_t pages_written = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t files_synced = 0;
};

// The total's start time is that of the first checkpoint.
inline CheckpointFigures total_of(std::span<const CheckpointFigures> checkpoints) {
  CheckpointFigures total{checkpoints.empty() ? Seconds{} : checkpoints.front().started};
  for (const CheckpointFigures& one : checkpoints) {
    total.write += one.write;
    total.sync += one.sync;
    total.longest_fsync = std::max(total.longest_fsync, one.longest_fsync);
    total.pages_written += one.pages_written;
    total.bytes_written += one.bytes_written;
    total.files_synced += one.files_synced;
  }
  return total;
}

}  // namespace walprobe
