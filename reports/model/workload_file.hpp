// What `capture` writes, or someone types. A stored format; docs/workloads.md describes each key.
#pragma once

#include <vector>

#include "base/version.hpp"
#include "reports/model/remarks.hpp"
#include "reports/model/sweep.hpp"

namespace walprobe {

// Each is null where it is not known.
struct WorkloadRates {
  std::optional<double> commits;  // Those that wrote.
  std::optional<double> wal_bytes;
  std::optional<double> page_writes;
  std::optional<double> page_reads;
  std::optional<double> images;
  std::optional<double> wal_records;
  std::optional<double> rows_changed;
};

struct CheckpointHistory {
  std::uint64_t count = 0;
  std::uint64_t forced_by_wal = 0;
  std::optional<Seconds> longest_sync;
  std::optional<std::uint64_t> largest_distance_bytes;
};

enum class WorkloadSource { file, statistics, log, built_in };
constexpr auto names_of(WorkloadSource) { return names("file", "statistics", "log", "built_in"); }

struct WorkloadFile {
  std::string kind = "workload";
  unsigned schema_version = kSchemaVersion;
  WorkloadSource source = WorkloadSource::file;
  std::string description;
  WorkloadRates
      peak;  // Per second, over the busiest checkpoint interval. This is what is replayed.
  std::optional<unsigned> clients;
  std::optional<Seconds> checkpoint_interval;
  std::optional<WorkloadRates> mean;
  std::optional<Seconds> observed;
  std::optional<CheckpointHistory> checkpoints;
  std::vector<SettingValue> server_settings;
  std::vector<AdvisedSetting> settings;
  std::vector<Finding> findings;

  std::optional<std::string> server_setting(std::string_view name) const {
    for (const SettingValue& setting : server_settings) {
      if (setting.name == name) return setting.value;
    }
    return std::nullopt;
  }
};

}  // namespace walprobe
