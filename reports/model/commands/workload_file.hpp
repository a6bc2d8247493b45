// What `capture` writes, or someone types. A stored format; docs/workloads.md describes each key.
#pragma once

#include "base/version.hpp"
#include "reports/model/commands/sizing.hpp"
#include "workload/capture.hpp"

namespace walprobe {

struct WorkloadFile : Capture {
  std::string kind = "workload";
  unsigned schema_version = kSchemaVersion;
  std::vector<AdvisedSetting> settings;
  std::vector<Finding> findings;
  std::optional<VolumeNeed> needs;
  std::optional<VolumeCaps> needs_when_tuned;

  // The max_wal_size in `settings`, or 0 if none is advised.
  std::uint64_t advised_max_wal_bytes() const;
};

}  // namespace walprobe
