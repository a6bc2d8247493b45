// Reduces an strace log to the habits that decide what a disk sees, in terms that fit both
// PostgreSQL and the engine.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace walprobe::testing {

// The strace command whose log `profile_of` reads.
std::vector<std::string> profile_tracer(const std::string& log_path);

struct IoProfile {
  // Of writes to WAL segments.
  std::set<std::string> wal_calls;  // The call, with the file's open flags.
  bool whole_pages = true;
  std::size_t wal_writes = 0;
  std::size_t rewrites = 0;        // Those that start on the page where the one before ended.
  std::size_t durable_writes = 0;  // Synchronous by flag, or followed by a sync call.
  std::string usual_sync;          // The call that most often follows; "none" if none.

  // Calls in order, without repeats.
  std::string segment_creation;
  std::string checkpoint;
  std::set<std::string> checkpoint_writes;  // With sizes and flags.
};

IoProfile profile_of(std::string_view log);

}  // namespace walprobe::testing
