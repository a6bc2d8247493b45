// One line of a server's log that tells of a checkpoint or a restartpoint.
#pragma once

#include <optional>

#include "base/units.hpp"

namespace walprobe {

struct LoggedCheckpoint {
  std::optional<Seconds> time;  // Only the gaps between these mean anything.
  bool complete = false;        // Otherwise it is starting.

  bool forced_by_wal = false;
  bool timed = false;

  std::uint64_t pages = 0;
  Seconds sync{};
  Seconds total{};
  std::optional<std::uint64_t> distance_bytes;  // From version 9.5 on.
  bool before_version_10 = false;

  bool operator==(const LoggedCheckpoint&) const = default;
};

}  // namespace walprobe
