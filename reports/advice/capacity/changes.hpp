// The settings that the model chose, each with its gain and its price in words.
#pragma once

#include <span>

#include "database/restart.hpp"
#include "database/sizing.hpp"
#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// The disk on which gains and prices are stated.
struct DiskAtHand {
  DiskUse caps;
  Micros sync_time{};
  std::optional<RestartSpeeds> speeds;  // If they were measured.
};

// `settings` are those before the changes.
std::vector<AdvisedSetting> explain_changes(const WorkloadFile& file, const Settings& settings,
                                            std::span<const SettingValue> changes,
                                            const DiskAtHand& disk, double headroom);

// "about 40 s", "2 GiB of WAL" if the speeds are endless, or "nothing".
std::string added_to_restart(const Capture& capture, const Settings& before, const Settings& after,
                             const RestartSpeeds& speeds);

}  // namespace walprobe::advice
