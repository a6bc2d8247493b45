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
  double rows_inserted = 0;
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
  double allocations = 0;  // Pages that entered shared_buffers, other than through a ring.
  std::optional<double> wal_flushes;
  std::optional<double> active_milliseconds;  // Of all sessions together.
  std::optional<double> data_bytes;           // Not in every sample, where asking takes long.

  // On the server's own host: what its processes read from any disk, and wrote to any file.
  std::optional<double> own_bytes_read;
  std::optional<double> own_bytes_written;
  // And the kernel's counters for the disk that holds the data, whoever used it.
  std::optional<double> device_reads;
  std::optional<double> device_bytes_read;
  std::optional<double> device_writes;  // Without flushes.
  std::optional<double> device_bytes_written;
  bool device_has_wal = true;

  // Of the last checkpoint that finished.
  std::optional<Seconds> checkpoint_started;
  std::optional<double> redo_position;
};

// By name, as SHOW gives them.
using ServerSettings = std::map<std::string, std::string>;

}  // namespace walprobe
