// For --anonymous: takes host names, paths, serial numbers, and other programs' names and pids out
// of a result, and leaves its figures and verdicts as they are.
#pragma once

#include "reports/model/commands/diagnosis.hpp"
#include "reports/model/report.hpp"

namespace walprobe {

void anonymize(Report& report);
void anonymize(Diagnosis& diagnosis);
void anonymize(WatchedStall& stall);

}  // namespace walprobe
