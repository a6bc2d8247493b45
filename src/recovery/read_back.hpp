#pragma once

#include <string>

#include "wal/store.hpp"

namespace walprobe {

// The part of a probe's log that was read back and found whole.
struct ReadBack {
  std::uint64_t commits = 0;
  std::uint64_t bytes = 0;
  bool direct = false;
};

namespace recovery {

// Reads the log from the first record on or after `first_page`. Throws a MeasureError, naming
// `place`, unless it is unbroken up to `acknowledged`.
ReadBack read_back(wal::LogSource& log, std::uint64_t log_id, wal::PageNumber first_page,
                   wal::Lsn acknowledged, const std::string& place);

}  // namespace recovery
}  // namespace walprobe
