// The result of the `recovery` probe.
#pragma once

#include "database/restart.hpp"
#include "reports/model/figure.hpp"

namespace walprobe {

struct RecoveryResult {
  Outcome outcome;
  RestartSpeeds speeds;

  // The advice fills in the fields below. They describe a crash at the worst moment of the peak
  // load.
  std::optional<Seconds> time;
  std::optional<Interval> range_seconds;
  RestartPhases phases;
  RestartWork work;
  std::string conditions;  // What must be equal for two restarts to be compared.
};

// The name of the longest phase, such as "replaying the WAL".
std::string longest_phase(const RestartPhases& phases);
// Rounds to two digits, because a prediction is no more exact than that: "46 s", "4.2 min".
std::string describe_roughly(Seconds time);
void name_figures(const RecoveryResult& result, Figures& figures);

}  // namespace walprobe
