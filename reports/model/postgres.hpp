// The result of the `postgres` probe.
#pragma once

#include "reports/model/load.hpp"
#include "reports/model/methods.hpp"
#include "reports/model/settings.hpp"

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

  void fields(auto& field) {
    field("wal_records", wal_records);
    field("full_page_images", full_page_images);
    field("wal_bytes", wal_bytes);
    field("wal_buffers_full", wal_buffers_full);
    field("wal_writes", wal_writes);
    field("wal_syncs", wal_syncs);
    field("wal_io_seconds", wal_io_time);
    field("checkpoints", checkpoints);
    field("checkpoint_pages", checkpoint_pages);
  }
};

struct ServerCheckpointRun {
  bool paced = true;  // Under wal_level=minimal only an immediate checkpoint can be asked for.
  std::vector<LoadRow> results;
  ServerCounters before;
  ServerCounters after;

  void fields(auto& field) {
    field("paced", paced);
    field("results", results);
    field("counters_before", before);
    field("counters_after", after);
  }
};

// What a workload's commits really logged, by the server's own position.
struct LoggedSize {
  Workload workload;
  double wal_bytes_per_commit = 0;

  void fields(auto& field) {
    workload.fields(field);
    field("wal_bytes_per_commit", wal_bytes_per_commit);
  }
};

struct PostgresResult {
  Outcome outcome;
  std::optional<std::string> server_version;
  std::optional<std::string> bindir;
  // The run's own, but for those that had to give way to the scratch space.
  std::optional<Settings> settings;
  std::vector<MethodRow> results;
  std::vector<LoggedSize> logged;
  std::optional<ServerCheckpointRun> checkpoint_run;

  void fields(auto& field) {
    outcome.fields(field);
    field("server_version", server_version);
    field("bindir", bindir);
    field("settings", settings);
    field("results", results);
    field("logged", logged);
    field("checkpoint_run", checkpoint_run);
  }
};

}  // namespace walprobe
