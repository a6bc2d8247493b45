// What was seen of a database, or what someone typed. It is stored in a workload file, and
// docs/workloads.md describes each key.
#pragma once

#include <vector>

#include "wal/settings.hpp"

namespace walprobe {

// Per second. Each is null where it is not known.
struct WorkloadRates {
  std::optional<double> commits;  // Those that wrote.
  std::optional<double> wal_bytes;
  std::optional<double> page_writes;
  std::optional<double> page_reads;
  std::optional<double> images;
  std::optional<double> wal_records;
  std::optional<double> rows_changed;
  std::optional<double> rows_inserted;

  // These two are among `page_writes`, and the checkpointer has the rest.
  std::optional<double> bgwriter_writes;
  std::optional<double> backend_writes;
  std::optional<double> new_pages;
  std::optional<double> buffer_misses;
  std::optional<double> least_page_reads;  // If the kernel's cache answered all that it may have.
  std::optional<double> read_bytes;
};

struct CheckpointHistory {
  std::uint64_t count = 0;
  std::uint64_t forced_by_wal = 0;
  std::optional<Seconds> longest_sync;
  std::optional<std::uint64_t> largest_distance_bytes;
};

enum class WorkloadSource { file, statistics, log, built_in };
constexpr auto names_of(WorkloadSource) { return names("file", "statistics", "log", "built_in"); }

struct Capture {
  WorkloadSource source = WorkloadSource::file;
  std::string description;
  WorkloadRates peak;  // Over the busiest checkpoint interval. This is what is played.
  std::optional<unsigned> clients;
  std::optional<Seconds> checkpoint_interval;
  std::optional<WorkloadRates> mean;
  std::optional<Seconds> observed;
  std::optional<CheckpointHistory> checkpoints;
  std::vector<SettingValue> server_settings;
  std::optional<unsigned> server_major;
  std::vector<std::string> wal_compression_methods;

  std::optional<double> data_bytes;
  std::optional<double> data_files;
  std::optional<double> redo_bytes_per_cpu_second;  // From a recovery in the server's log.
  // Images a second in equal parts of the busiest interval, from a checkpoint's start.
  std::vector<double> image_curve;
  // From the kernel's counters: the share of pages that joined the page before them in one write.
  std::optional<double> steady_neighbours;
  std::optional<double> burst_neighbours;

  // A log cannot tell a database that fits in memory from one that reads flat out.
  bool hides_reads() const { return source == WorkloadSource::log && !peak.page_reads; }
  std::optional<std::string> server_setting(std::string_view name) const;
  // The captured settings that shape the I/O, over the server's defaults. Throws UsageError.
  Settings given_settings() const;
};

}  // namespace walprobe
