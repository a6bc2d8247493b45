// What follows from a workload's figures and settings, wherever they came from.
#pragma once

#include "database/restart.hpp"
#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// Adds the advice for max_wal_size, and the findings that follow from the figures and settings.
// `wal_per_second` is the peak rate including the padding of segments that were switched early,
// because that padding counts towards max_wal_size.
void advise_on(WorkloadFile& file, std::optional<double> wal_per_second,
               bool keeps_two_checkpoints = false);

// For `capture`, which measures no disk: adds the volume to buy, and what the advised max_wal_size
// would add to a restart on that volume.
void add_volume_and_price(WorkloadFile& file);
// Returns `max_wal_size` with a sentence on what it adds to a restart at these `speeds`. `where`
// names the volume that has those speeds.
AdvisedSetting with_restart_cost(AdvisedSetting max_wal_size, const Capture& capture,
                                 const Settings& settings, const RestartSpeeds& speeds,
                                 const std::string& where = "");

// Findings that make every answer for this workload less certain.
std::vector<Finding> doubts_about(const WorkloadFile& file, const Settings& settings);
std::vector<Finding> doubts_about(const DatabaseModel& model, Micros sync_time, Micros target);
// Why the real database may need much more of a disk than the test load does. If there is such a
// reason, no disk is called enough.
std::optional<std::string> untested_work(const WorkloadFile& file, const DatabaseModel& model);

}  // namespace walprobe::advice
