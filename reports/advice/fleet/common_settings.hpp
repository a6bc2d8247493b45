// The settings, other than the method, that suit a whole fleet.
#pragma once

#include "reports/model/commands/fleet.hpp"

namespace walprobe::advice {

// What the report advises beside the method and the scans, less any setting that its version lacks.
std::vector<AdvisedSetting> settings_of_member(const Report& report);

// Advises each setting of which one value suits every host, and names the rest in a finding.
void advise_common_settings(Fleet& fleet);

}  // namespace walprobe::advice
