#include "wal/configure.hpp"

namespace walprobe::wal {

LogOptions log_options(const Settings& settings, std::uint64_t log_id) {
  return {.ring = {.log_id = log_id, .pages = ring_bytes(settings) / kPageBytes},
          .commit_delay = to_nanos(settings.commit_delay),
          .commit_siblings = settings.commit_siblings};
}

SegmentOptions segment_options(const Settings& settings, SyncMethod method,
                               std::uint64_t space_bytes) {
  std::uint64_t bytes = settings.wal_segment_bytes;
  while (bytes > kMiB && 3 * bytes > space_bytes) bytes /= 2;
  return {.segment_bytes = bytes,
          .most_segments = std::max<std::uint64_t>(space_bytes / bytes, 2),
          .policy = policy_of(method, opens_direct(settings, method)),
          .init_zero = settings.wal_init_zero,
          .recycle = settings.wal_recycle,
          .drop_cache_on_close = settings.wal_level == WalLevel::minimal};
}

}  // namespace walprobe::wal
