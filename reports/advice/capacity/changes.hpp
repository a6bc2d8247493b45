// Explains each setting change that the model chose: what it gains and what it costs.
#pragma once

#include <span>

#include "database/restart.hpp"
#include "database/sizing.hpp"
#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// The disk for which the gains and costs are worked out.
struct DiskAtHand {
  DiskUse caps;
  Micros sync_time{};
  std::optional<RestartSpeeds> speeds;  // If they were measured.
};

// `settings` are those before the changes.
std::vector<AdvisedSetting> explain_changes(const WorkloadFile& file, const Settings& settings,
                                            std::span<const SettingValue> changes,
                                            const DiskAtHand& disk, double headroom);

// What going from `before` to `after` adds to a crash restart: "about 40 s", "nothing", or "2 GiB
// of WAL" if the speeds are not known.
std::string added_to_restart(const Capture& capture, const Settings& before, const Settings& after,
                             const RestartSpeeds& speeds);

}  // namespace walprobe::advice
