// What holds for any other tool's figures.
#pragma once

#include "reports/advice/imported.hpp"

namespace walprobe::advice {

// Concluded as a run would be, and `unverified` at best.
Report report_of_import(Probes probes, const ImportFacts& facts, const std::string& tool);
void raise_suspicion(const std::string& headline, Finding finding, Report& report);
// Makes the report `suspect`, once, if no disk could sync in that time.
void weigh_sync_time(Micros time, Report& report);

}  // namespace walprobe::advice
