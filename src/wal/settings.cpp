#include "wal/settings.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe {

unsigned scan_concurrency(const Settings& settings) {
  return settings.effective_io_concurrency.value_or(
      settings.server_major >= kFirstWithIoWorkers ? 16 : 1);
}

unsigned maintenance_concurrency(const Settings& settings) {
  return settings.maintenance_io_concurrency.value_or(
      settings.server_major >= kFirstWithIoWorkers ? 16 : 10);
}

std::optional<unsigned> io_pool_size(const Settings& settings) {
  if (settings.server_major.value_or(0) < kFirstWithIoWorkers ||
      settings.io_method != IoMethod::worker)
    return std::nullopt;
  return settings.server_major >= kFirstWithGrowingPool ? settings.io_max_workers
                                                        : settings.io_workers;
}

std::uint64_t ring_bytes(const Settings& settings) {
  const std::uint64_t automatic = settings.shared_buffers_bytes / 32 / kPageBytes * kPageBytes;
  return settings.wal_buffers_bytes.value_or(
      std::max<std::uint64_t>(std::min(automatic, settings.wal_segment_bytes), 8 * kPageBytes));
}

double forcing_wal_bytes(const Settings& settings) {
  const auto segment = static_cast<double>(settings.wal_segment_bytes);
  const double segments =
      std::floor(std::floor(static_cast<double>(settings.max_wal_bytes) / segment) /
                 (1 + settings.checkpoint_completion_target));
  return (std::max(segments, 1.0) - 0.5) * segment;
}

double max_wal_bytes_for(double wal_bytes, const Settings& settings, bool keeps_two_checkpoints) {
  const auto segment = static_cast<double>(settings.wal_segment_bytes);
  // A checkpoint is forced up to a segment early, and the server rounds down.
  const double segments = std::ceil(wal_bytes / segment) + 1;
  return segment * std::ceil(segments * ((keeps_two_checkpoints ? 2 : 1) +
                                         settings.checkpoint_completion_target));
}

bool opens_direct(const Settings& settings, SyncMethod method) {
  if (settings.server_major.value_or(kFirstWithDebugIoDirect) >= kFirstWithDebugIoDirect) {
    return settings.direct_wal;
  }
  return settings.wal_level == WalLevel::minimal && syncs_by_flag(method);
}

}  // namespace walprobe
