// A running server's counters at one moment. Those that its version lacks are null.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/units.hpp"

namespace walprobe {

struct ServerSample {
  Seconds time{};  // By the server's clock.
  // Changes when the server restarts, is promoted, or has its statistics reset.
  std::string era;
  unsigned major = 0;
  bool standby = false;
  double connections = 0;

  double transaction_ids = 0;
  double commits = 0;  // With the read-only ones.
  double rows_changed = 0;
  double wal_position = 0;  // Unlike `wal_bytes`, with the padding of switched segments.
  std::optional<double> wal_bytes;
  std::optional<double> wal_records;
  std::optional<double> images;
  double reads = 0;  // With those that the kernel's cache answered.
  double read_milliseconds = 0;
  double checkpoint_writes = 0;
  double background_writes = 0;
  double backend_writes = 0;  // Before version 16, with the pages that a table grew by.

  double sync_milliseconds = 0;

  // Of the last checkpoint that finished.
  std::optional<Seconds> checkpoint_started;
  std::optional<double> redo_position;
};

// By name, as SHOW gives them.
using ServerSettings = std::map<std::string, std::string>;

}  // namespace walprobe
