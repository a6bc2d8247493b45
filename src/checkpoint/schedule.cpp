#include "checkpoint/schedule.hpp"

namespace walprobe::checkpoint {
namespace {

constexpr std::string_view kProposal = "in no release";

constexpr std::array kSchedules{
    Schedule{"classic", "PostgreSQL 8.3 to 9.5"},
    Schedule{.name = "smooth", .origin = kProposal, .smooth_start = true},
    Schedule{.name = "fsync_backoff", .origin = kProposal, .backs_off = true},
    Schedule{.name = "fsync_spread", .origin = kProposal, .spreads_syncs = true},
    Schedule{.name = "interleaved", .origin = kProposal, .sorted = true, .syncs_each_file = true},
    Schedule{.name = "chunked", .origin = kProposal, .syncs_chunks = true},
    Schedule{.name = "postgres",
             .origin = "today's PostgreSQL",
             .sorted = true,
             .writeback_hints = true},
};

}  // namespace

std::span<const Schedule> all_schedules() { return kSchedules; }

const Schedule& todays_schedule() { return kSchedules.back(); }

Pacing pacing_of(const Settings& settings, Nanos timeout) {
  const double target = settings.checkpoint_completion_target;
  return {.timeout = timeout,
          .completion_target = target,
          .log_budget_bytes = static_cast<std::uint64_t>(
              static_cast<double>(settings.max_wal_bytes) / (1 + target)),
          .flush_after_bytes = settings.checkpoint_flush_after_bytes};
}

double allowance(const Schedule& schedule, const Pacing& pacing, double written) {
  const ScheduleParameters& parameters = pacing.parameters;
  double target = pacing.completion_target;
  if (schedule.spreads_syncs) target *= 1 - parameters.spread_share;
  if (schedule.smooth_start && written < parameters.smooth_threshold) {
    const double still_early =
        (parameters.smooth_threshold - written) / parameters.smooth_threshold;
    target += still_early * (parameters.smooth_margin + 1 - target);
  }
  return written * target;
}

}  // namespace walprobe::checkpoint
