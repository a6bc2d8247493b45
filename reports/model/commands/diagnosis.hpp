// The result of `walprobe diagnose`.
#pragma once

#include "postgres/server_activity.hpp"
#include "reports/model/commands/workload_file.hpp"
#include "reports/model/device_figures.hpp"

namespace walprobe {

// The first four are the disk's. A wait that is in no group is `unknown`.
enum class Cause {
  wal_sync,
  reads,
  page_writes,
  temp_files,
  locks,
  contention,
  replication,
  delay,
  cpu,
  client,
  unknown,
  none
};
constexpr auto names_of(Cause) {
  return names("wal_sync", "reads", "page_writes", "temp_files", "locks", "contention",
               "replication", "delay", "cpu", "client", "unknown", "none");
}
constexpr bool is_of_disk(Cause cause) { return cause <= Cause::temp_files; }

enum class IsDisk { yes, partly, no, unknown };
constexpr auto names_of(IsDisk) { return names("yes", "partly", "no", "unknown"); }

struct WaitShare {
  Cause group = Cause::unknown;
  double share = 0;
  // Of the commits that wait for the WAL or a standby, or of the reads.
  std::optional<double> per_second;
  std::optional<Micros> each;
  std::optional<bool> slow;
  // Of the reads.
  std::optional<double> bytes_per_second;
  std::optional<bool> flat;
  std::vector<std::string>
      events;  // The server's commonest names, where the group says too little.
};

// What holds a replica back.
enum class ReplicaStage { none, receiving, flushing, replay };
constexpr auto names_of(ReplicaStage) { return names("none", "receiving", "flushing", "replay"); }

struct ReplicaLag {
  ReplicaStage held_by = ReplicaStage::none;
  std::optional<Seconds> behind;
  std::optional<double> bytes;
};

struct Flood {
  Job kind = Job::program;
  std::string name;
  std::uint64_t pid = 0;
  std::optional<double> bytes_per_second;  // Null for a mere suspect.
};

struct ServerDevice {
  std::string name;
  std::vector<std::string> holds;  // data, wal or tablespace.
  std::vector<IoLimit> io_limits;  // The server's.
  DeviceFigures figures;
};

// The faults come first, and end with `panic`.
enum class EventCode {
  damage,
  io_error,
  disk_full,
  files_missing,
  file_error,
  file_denied,
  file_limit,
  panic,
  crash_recovery,
  slow_commit,
  slow_vacuum,
  long_checkpoint_sync,
  checkpoint_overran,
  checkpoints_forced
};
constexpr auto names_of(EventCode) {
  return names("damage", "io_error", "disk_full", "files_missing", "file_error", "file_denied",
               "file_limit", "panic", "crash_recovery", "slow_commit", "slow_vacuum",
               "long_checkpoint_sync", "checkpoint_overran", "checkpoints_forced");
}
constexpr bool is_fault(EventCode code) { return code <= EventCode::panic; }

struct LoggedEvent {
  EventCode code{};
  std::optional<std::string> started_at;  // RFC 3339. Null if the log does not settle the zone.
  std::optional<std::string> logged_at;   // By the log's own clock.
  std::optional<Seconds> at;              // Since `clock_start`.
  std::optional<Seconds> length;
  std::string detail;
};

struct SyncPhase {
  Seconds at{};
  Seconds length{};
};

// Temporary files that grow by fewer bytes a second are not worth a word.
constexpr double kNotableTempBytes = kMiB;

struct Diagnosis {
  std::string kind = "diagnosis";
  unsigned schema_version = kSchemaVersion;
  WorkloadSource source = WorkloadSource::statistics;
  IsDisk is_disk = IsDisk::unknown;
  Cause cause = Cause::unknown;
  std::string answer;
  std::vector<std::string> next;
  std::optional<Seconds> clock_start;  // Since 1970, as the clock showed it: the log's, or UTC.
  std::optional<Seconds> observed;

  // From a running server.
  std::optional<std::string> host;
  std::optional<unsigned> major;
  std::optional<double> sessions;  // At work, on average.
  std::optional<double> commits_per_second;
  std::optional<double> disk_share;
  std::optional<double> most_saved_share;
  std::vector<WaitShare> waits;
  std::optional<double> temp_bytes_per_second;
  std::optional<std::string> work_mem;
  std::optional<ReplicaLag> replica;
  std::optional<Flood> flood;
  std::vector<ServerDevice> devices;

  // From a log.
  std::optional<CheckpointHistory> checkpoints;
  std::vector<LoggedEvent> events;
  std::vector<SyncPhase> sync_phases;

  std::vector<AdvisedSetting> settings;
  std::vector<Finding> findings;
};

}  // namespace walprobe
