// When a checkpoint writes, syncs and naps.
#pragma once

#include "checkpoint/schedule_parameters.hpp"
#include "wal/settings.hpp"

namespace walprobe::checkpoint {

// Each schedule is a choice of these rules in the one checkpointer.
struct Schedule {
  std::string_view name;
  std::string_view origin;
  bool sorted = false;
  bool writeback_hints = false;
  bool smooth_start = false;
  bool backs_off = false;
  bool spreads_syncs = false;
  bool syncs_each_file = false;
  bool syncs_chunks = false;
};

std::span<const Schedule> all_schedules();
const Schedule& todays_schedule();

struct Pacing {
  Nanos timeout{};  // checkpoint_timeout. Zero for a checkpoint that never naps.
  double completion_target = 0.9;
  std::uint64_t log_budget_bytes =
      0;  // What may be logged before the next one is due. 0: any amount.
  std::uint64_t flush_after_bytes = 256 * kKiB;
  ScheduleParameters parameters;
};

Pacing pacing_of(const Settings& settings, Nanos timeout);

// The share of the timeout, and of the log budget, that may be gone when a share `written` of the
// pages is done.
double allowance(const Schedule& schedule, const Pacing& pacing, double written);

}  // namespace walprobe::checkpoint
