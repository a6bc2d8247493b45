// The PostgreSQL settings that bear on the disk, with the server's defaults. setting_table.hpp has
// their names and all else that is known of them.
#pragma once

#include "base/units.hpp"
#include "os/files/sync_method.hpp"

namespace walprobe {

enum class WalLevel { minimal, replica, logical };
constexpr auto names_of(WalLevel) { return names("minimal", "replica", "logical"); }

enum class InitSyncMethod { fsync, syncfs };
constexpr auto names_of(InitSyncMethod) { return names("fsync", "syncfs"); }

enum class WalCompression { off, on, pglz, lz4, zstd };
constexpr auto names_of(WalCompression) { return names("off", "on", "pglz", "lz4", "zstd"); }

enum class IoMethod { worker, io_uring, sync };
constexpr auto names_of(IoMethod) { return names("worker", "io_uring", "sync"); }

// Before this major version, wal_compression is only on or off.
constexpr unsigned kFirstWithCompressionMethods = 15;
// From this one a pool of workers does a scan's reads, and from the next the pool grows by itself.
constexpr unsigned kFirstWithIoWorkers = 18;
constexpr unsigned kFirstWithGrowingPool = 19;
constexpr unsigned kMostIoWorkers = 32;
// The major version from which only debug_io_direct makes the server use O_DIRECT.
constexpr unsigned kFirstWithDebugIoDirect = 16;

struct Settings {
  SyncMethod wal_sync_method = SyncMethod::fdatasync;
  bool fsync = true;
  bool full_page_writes = true;
  bool wal_init_zero = true;
  bool wal_recycle = true;
  WalLevel wal_level = WalLevel::replica;
  bool direct_wal = false;  // debug_io_direct names `wal`.
  std::uint64_t shared_buffers_bytes = 128 * kMiB;
  std::optional<std::uint64_t> wal_buffers_bytes;  // Null for -1: from shared_buffers.
  std::uint64_t wal_segment_bytes = 16 * kMiB;
  std::uint64_t min_wal_bytes = 80 * kMiB;
  std::uint64_t max_wal_bytes = kGiB;
  Micros commit_delay{0};
  unsigned commit_siblings = 5;
  Seconds checkpoint_timeout{300};
  double checkpoint_completion_target = 0.9;
  std::uint64_t checkpoint_flush_after_bytes = 256 * kKiB;
  unsigned bgwriter_lru_maxpages = 100;
  Seconds bgwriter_delay{0.2};
  std::uint64_t backend_flush_after_bytes = 0;
  bool wal_log_hints = false;
  bool data_checksums = false;
  InitSyncMethod recovery_init_sync_method = InitSyncMethod::fsync;
  WalCompression wal_compression = WalCompression::off;
  // These two are null for the default, which depends on the version.
  std::optional<unsigned> effective_io_concurrency;
  std::optional<unsigned> maintenance_io_concurrency;
  IoMethod io_method = IoMethod::worker;
  unsigned io_workers = 3;
  unsigned io_max_workers = 8;
  // The major version that these are meant for, where one is known.
  std::optional<unsigned> server_major;
  // Whether pg_wal was filled up to min_wal_size. The setting alone creates no segment.
  bool wal_is_filled = false;

  // Whether a page that only gets hint bits, or is only marked as visible, logs an image.
  bool logs_hints() const { return full_page_writes && (wal_log_hints || data_checksums); }
};

struct SettingValue {
  std::string name;
  std::string value;
};

// effective_io_concurrency and maintenance_io_concurrency, with the version's defaults filled in.
unsigned scan_concurrency(const Settings& settings);
unsigned maintenance_concurrency(const Settings& settings);
// How many reads the pool of workers can have in flight. Null if the server has no such pool.
std::optional<unsigned> io_pool_size(const Settings& settings);

// The size that the server would give its ring.
std::uint64_t ring_bytes(const Settings& settings);
// How much WAL since a checkpoint began forces the next, give or take half a segment.
double forcing_wal_bytes(const Settings& settings);
// The least max_wal_size, in whole segments, under which that much WAL forces no checkpoint.
double max_wal_bytes_for(double wal_bytes, const Settings& settings,
                         bool keeps_two_checkpoints = false);
// Whether the server would open its WAL with O_DIRECT under this method.
bool opens_direct(const Settings& settings, SyncMethod method);

}  // namespace walprobe
