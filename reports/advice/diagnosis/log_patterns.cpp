#include "reports/advice/diagnosis/log_patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/advice/capture/captured.hpp"
#include "reports/advice/diagnosis/log_events.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

using Completions = std::vector<const LoggedCheckpoint*>;

// Most of the time lost to long syncs falls in the same two hours, on three days or more, while
// most checkpoints do not.
std::optional<Finding> daily_pattern(const Completions& timed) {
  std::optional<Finding> found;
  double best = 0.7;
  for (int hour = 0; hour < 24; ++hour) {
    std::array<Seconds, 3> lost{};  // In that hour, in the next, and elsewhere.
    std::size_t within = 0;
    std::set<std::chrono::days> days;
    for (const LoggedCheckpoint* line : timed) {
      const auto since =
          std::chrono::floor<std::chrono::hours>(line->time->clock - line->sync) - 1h * hour;
      const auto place = std::min(static_cast<std::size_t>(since % 24h / 1h), lost.size() - 1);
      within += place < 2 ? 1 : 0;
      if (line->sync < kLongSyncPhase) continue;
      lost.at(place) += line->sync;
      if (place < 2) days.insert(std::chrono::floor<std::chrono::days>(since));
    }
    if (days.size() < 3 || 2 * within > timed.size() || lost[0] == 0s) continue;
    const double share = (lost[0] + lost[1]) / (lost[0] + lost[1] + lost[2]);
    if (share <= best) continue;
    best = share;
    found = raised("syncs_slow_daily",
                   fmt::format("the slow syncs come between {:02}:00 and {:02}:00, on {} days",
                               hour, (hour + (lost[1] > 0s ? 2 : 1)) % 24, days.size()),
                   "look for a job at that hour: a backup, a bulk load, a snapshot or fstrim");
  }
  return found;
}

std::optional<Finding> growth(const Completions& timed) {
  const std::size_t third = timed.size() / 3;
  if (third < 4) return std::nullopt;
  const auto median = [&](std::size_t first) {
    Completions some(&timed[first], &timed[first] + third);
    std::ranges::sort(some, {}, &LoggedCheckpoint::sync);
    return some[third / 2]->sync;
  };
  const Seconds early = median(0);
  const Seconds late = median(timed.size() - third);
  if (late < kLongSyncPhase || late < 2 * early) return std::nullopt;
  return raised("syncs_growing",
                fmt::format("the usual sync has grown from {} to {}", format_duration(early),
                            format_duration(late)),
                "see whether the load has grown, or the disk is worn or out of burst credits");
}

}  // namespace

void add_checkpoint_findings(const ServerLog& log, std::vector<Finding>& findings) {
  Completions timed;
  std::size_t large = 0;
  std::size_t unsynced = 0;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.complete && line.time) timed.push_back(&line);
    if (line.pages < kLargeCheckpointPages) continue;
    ++large;
    // From version 14 on the time is rounded up, but a server with fsync off counts no files.
    unsynced += line.sync == 0s || line.files == 0 ? 1 : 0;
  }
  for (const auto& finding : {daily_pattern(timed), growth(timed)}) {
    if (finding) findings.push_back(*finding);
  }
  if (2 * unsynced > large)
    findings.push_back(
        raised("syncs_may_be_off",
               fmt::format("{} of {} large checkpoints synced instantly, so fsync may be off",
                           unsynced, large),
               "check that fsync = on, and test the disk with `walprobe run`"));
}

std::optional<Finding> pacing_note(const ServerLog& log) {
  if (log.checkpoints.empty()) return std::nullopt;
  const Seconds longest = std::ranges::max(log.checkpoints, {}, &LoggedCheckpoint::write).write;
  if (longest < 10s) return std::nullopt;
  return raised(
      "write_is_pacing",
      fmt::format("a long write= (up to {}) is normal: checkpoints spread out their writes",
                  format_duration(longest)),
      "");
}

}  // namespace walprobe::advice
