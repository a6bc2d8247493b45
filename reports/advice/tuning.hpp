// What the schedules and the sweeps of settings showed.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// Marks the rows that missed the deadline or did less work than the others.
void judge_fairness(CheckpointResult& result);

enum class Effect { helps, no_clear_effect, hurts, not_comparable };

// On p99, round by round.
Effect effect_of(const ScheduleRow& row, const ScheduleRow& baseline);
// The fair schedule with the lowest p99 among those that help against `classic`. Null if none does.
const ScheduleRow* best_schedule(const CheckpointResult& result);

// The trial that beats the run's own settings by most, if any does by more than noise and 5%.
const Trial* winning_trial(const Sweep& sweep);
// "commit_delay = 200", or "wal_init_zero = off, wal_recycle = off"
std::string describe(const Trial& trial);
// Its measured gain and cost.
std::string describe_benefit(const Sweep& sweep, const Trial& trial);

void advise_settings(const Report& report, Recommendation& advice);

}  // namespace walprobe::advice
