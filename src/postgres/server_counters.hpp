#pragma once

#include "base/units.hpp"

namespace walprobe {

// Totals since the server started.
struct ServerCounters {
  std::uint64_t wal_records = 0;
  std::uint64_t full_page_images = 0;
  std::uint64_t wal_bytes = 0;
  std::uint64_t wal_buffers_full = 0;
  std::uint64_t wal_writes = 0;
  std::uint64_t wal_syncs = 0;  // Calls, so none under open_*.
  Seconds wal_io_time{};        // Writes and syncs together.
  std::uint64_t checkpoints = 0;
  std::uint64_t checkpoint_pages = 0;
};

}  // namespace walprobe
