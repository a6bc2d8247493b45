// Uses the model to search for the PostgreSQL settings under which a database needs the smallest
// volume. docs/planning.md explains the search.
#pragma once

#include "database/sizing.hpp"

namespace walprobe::database {

struct TuningLimits {
  // The caps that cost nothing extra. A change that costs restart time or latency is made only
  // while the database needs more than these.
  DiskUse available_caps = kBaselineVolume;
  std::vector<std::string> fixed;  // The names of settings that must stay as they are.
  // The max_wal_size that `capture` advised. Tuning advises no less, so that the two agree.
  std::uint64_t least_max_wal_bytes = 0;
};

struct Tuning {
  std::vector<SettingValue> changes;  // Pass these to `with_changes`.
  std::optional<DiskUse> caps;  // The caps needed after the changes. Null if no volume is enough.
};

// `model` must describe the database as it runs under `settings`.
Tuning tune(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal,
            const TuningLimits& limits);

// Whether `tune` searches this setting.
bool is_tuned(std::string_view name);

// The max_wal_size that is needed so that `rate` commits a second force no checkpoint.
std::uint64_t needed_max_wal_bytes(DatabaseModel model, const Settings& settings, double rate);

}  // namespace walprobe::database
