// Searches PostgreSQL's settings, in the model, for those under which a database needs the least of
// its disk. docs/planning.md explains it.
#pragma once

#include "database/sizing.hpp"

namespace walprobe::database {

struct TuningLimits {
  // A change that has a real price is made only to get the order down to this.
  DiskUse at_hand = kBaselineVolume;
  std::vector<std::string> fixed;         // The names of settings that must stay as they are.
  std::uint64_t least_max_wal_bytes = 0;  // What `capture` advised, so that the two agree.
};

struct Tuning {
  std::vector<SettingValue> changes;  // For `with_changes`.
  std::optional<DiskUse> caps;        // With them. Null if no volume will do.
};

// `model` is the database under `settings`.
Tuning tune(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal,
            const TuningLimits& limits);

// Whether `tune` searches this setting.
bool is_tuned(std::string_view name);

// The max_wal_size under which `rate` commits a second force no checkpoint.
std::uint64_t unforcing_wal_bytes(DatabaseModel model, const Settings& settings, double rate);

}  // namespace walprobe::database
