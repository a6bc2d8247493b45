// What each of PostgreSQL's wait events means for the disk, in versions 13 to 19.
#pragma once

#include <optional>
#include <string_view>

#include "base/names.hpp"

namespace walprobe::advice {

enum class WaitKind {
  wal_io,
  read,
  write,
  temp_file,
  // These four wait for another process, and so for whatever that one is doing.
  wal_queue,
  wal_insert,
  extend_queue,
  page_lock,
  lock,
  contention,  // For a lock in memory, which nobody holds during I/O.
  standby,
  delay,  // One that was asked for.
  cpu,
  client,
  resting,  // Idle, throttled, or waiting for a process that is counted in its place.
  opaque    // It may be the disk, and it may not.
};
constexpr auto names_of(WaitKind) {
  return names("wal_io", "read", "write", "temp_file", "wal_queue", "wal_insert", "extend_queue",
               "page_lock", "lock", "contention", "standby", "delay", "cpu", "client", "resting",
               "opaque");
}

// Null for an event that walprobe does not know. An empty type is no wait at all.
std::optional<WaitKind> kind_of_wait(std::string_view type, std::string_view event);

}  // namespace walprobe::advice
