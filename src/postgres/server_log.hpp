// What a server's logs say of its disk.
#pragma once

#include <optional>
#include <vector>

#include "base/units.hpp"

namespace walprobe {

struct LogTime {
  enum class Zone : std::uint8_t { absent, ambiguous, known };

  // Both count from 1970. Unless the zone is known, only the gaps between instants mean anything.
  Seconds instant{};
  Seconds clock{};  // As the log shows it.
  Zone zone = Zone::absent;
  bool has_year = true;

  LogTime before(Seconds span) const { return {instant - span, clock - span, zone, has_year}; }
  Seconds operator-(const LogTime& earlier) const { return instant - earlier.instant; }
  bool operator==(const LogTime& other) const { return instant == other.instant; }
  auto operator<=>(const LogTime& other) const { return instant <=> other.instant; }
};

// One line that tells of a checkpoint or a restartpoint.
struct LoggedCheckpoint {
  std::optional<LogTime> time;
  bool complete = false;  // Otherwise it is starting.
  bool restartpoint = false;

  bool forced_by_wal = false;
  bool timed = false;

  std::uint64_t pages = 0;
  Seconds write{};
  Seconds sync{};
  Seconds total{};
  std::optional<double> files;
  std::optional<Seconds> slowest_file;
  std::optional<std::uint64_t> distance_bytes;  // From version 9.5 on.

  bool operator==(const LoggedCheckpoint&) const = default;
};

// A restart after a crash. Each figure is null if the log lacks a line that it needs.
struct LoggedRecovery {
  std::optional<LogTime> time;             // Of its first line.
  bool finished = false;                   // Otherwise the figures go as far as the log does.
  bool as_standby = false;                 // It ends where the standby takes connections.
  std::optional<std::uint64_t> wal_bytes;  // Replayed.
  std::optional<double> wal_bytes_per_second;
  std::optional<Seconds> redo_cpu;  // User and system time, from version 14 on.
  // The phases, in their order.
  std::optional<Seconds> sync_files;
  std::optional<Seconds> redo;
  std::optional<Seconds> checkpoint;

  Seconds length() const {
    return sync_files.value_or(0s) + redo.value_or(0s) + checkpoint.value_or(0s);
  }
};

// A complaint, with those of its kind that followed closely.
struct LoggedTrouble {
  // All but `damage` and `other` are the reasons for which an operation on a file failed.
  enum class Kind { damage, storage, space, missing, unknown_reason, permission, limit, other };

  std::optional<LogTime> time;
  Kind kind = Kind::other;
  bool panic = false;
  Seconds length{};
  std::string message;  // The first.

  bool operator==(const LoggedTrouble&) const = default;
};

// Something that ended at `time`.
struct LoggedSpan {
  std::optional<LogTime> time;
  Seconds length{};

  bool operator==(const LoggedSpan&) const = default;
};

// An autovacuum or an analyze, under track_io_timing.
struct LoggedVacuum {
  std::optional<LogTime> time;  // Of its end.
  Seconds elapsed{};
  Seconds reading{};
  Seconds writing{};
  double pages_read = 0;

  bool operator==(const LoggedVacuum&) const = default;
};

// Each list is in order of time, without repeats. Lines that have no time come first.
struct ServerLog {
  std::vector<LoggedCheckpoint> checkpoints;
  std::vector<LoggedRecovery> recoveries;
  std::vector<LoggedTrouble> troubles;
  std::vector<LoggedSpan> slow_commits;
  std::vector<LoggedSpan> short_intervals;  // Between checkpoints, as the server warned of them.
  std::vector<LoggedVacuum> vacuums;        // Those that waited for I/O for a second or more.

  bool has_messages = false;  // Of any kind: it is a server's log.
  bool translated = false;
  std::uint64_t unread_lines = 0;   // They look like checkpoints, and were not understood.
  std::uint64_t dropped_lines = 0;  // The oldest, to keep memory bounded.
  // As far as the wording shows.
  bool before_version_12 = false;
  bool since_version_12 = false;
};

}  // namespace walprobe
