// The engine's options from the server's settings.
#pragma once

#include "wal/log.hpp"
#include "wal/segment_store.hpp"
#include "wal/settings.hpp"

namespace walprobe::wal {

LogOptions log_options(const Settings& settings, std::uint64_t log_id);
// Segments shrink, down to 1 MiB, until three fit in `space_bytes`.
SegmentOptions segment_options(const Settings& settings, SyncMethod method,
                               std::uint64_t space_bytes);

}  // namespace walprobe::wal
