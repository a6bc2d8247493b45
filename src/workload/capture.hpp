// The figures of a database's workload, captured from a server or typed by a user. They are stored
// in a workload file, and docs/workloads.md describes each key.
#pragma once

#include <vector>

#include "wal/settings.hpp"

namespace walprobe {

// Rates per second. Each is null if it is not known.
struct WorkloadRates {
  std::optional<double> commits;  // Only the commits of transactions that wrote.
  std::optional<double> wal_bytes;
  std::optional<double> page_writes;
  std::optional<double> page_reads;
  std::optional<double> images;
  std::optional<double> wal_records;
  std::optional<double> rows_changed;
  std::optional<double> rows_inserted;

  // The next two are part of `page_writes`. The checkpointer writes the rest.
  std::optional<double> bgwriter_writes;
  std::optional<double> backend_writes;
  std::optional<double> new_pages;
  std::optional<double> buffer_misses;
  // The lower bound of `page_reads`: it assumes that the kernel's cache answered every read that it
  // could have.
  std::optional<double> least_page_reads;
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
  WorkloadRates peak;  // The rates of the busiest checkpoint interval, which tests use.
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
  // Full-page images per second, in equal parts of the busiest interval, counted from the start of
  // a checkpoint.
  std::vector<double> image_curve;
  // The share of pages that merged with the previous page into one write, from the kernel's
  // counters. The first is for steady writing, and the second for bursts of writeback.
  std::optional<double> steady_neighbours;
  std::optional<double> burst_neighbours;

  // A log shows no reads, so a database that fits in memory looks the same as one that reads
  // heavily.
  bool hides_reads() const { return source == WorkloadSource::log && !peak.page_reads; }
  std::optional<std::string> server_setting(std::string_view name) const;
  // The server's defaults, overridden by the captured settings that affect I/O. Throws UsageError.
  Settings given_settings() const;
};

}  // namespace walprobe
