// What volume to buy.
#pragma once

#include "database/tuning.hpp"
#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

VolumeNeed need_of(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal);
// The order with tuned settings, without its `details`. Null if no change helps. Each cap of
// `as_it_is` that is below the tuned one is raised to it.
std::optional<TunedOrder> tuned_order(const WorkloadFile& file, const Settings& settings,
                                      VolumeNeed& as_it_is, std::vector<std::string> fixed = {});
// The file must have passed workload::check_figures. The `fixed` settings are not searched.
Sizing size_volume(const WorkloadFile& file, const Settings& settings, const VolumeGoal& goal,
                   std::vector<std::string> fixed = {});

}  // namespace walprobe::advice
