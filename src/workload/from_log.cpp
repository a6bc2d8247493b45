#include "workload/from_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace walprobe::workload {
namespace {

// The work of one or more checkpoint intervals, each from one checkpoint's start to the next.
struct LoggedWork {
  Seconds time{};
  double intervals = 0;
  double pages = 0;
  std::optional<double> wal_bytes;

  void add(const LoggedWork& more) {
    time += more.time;
    intervals += more.intervals;
    pages += more.pages;
    if (more.wal_bytes) wal_bytes = wal_bytes.value_or(0) + *more.wal_bytes;
  }
  WorkloadRates rates() const {
    if (time <= 0s) return {};
    return {.wal_bytes = wal_bytes ? std::optional(*wal_bytes / time.count()) : std::nullopt,
            .page_writes = pages / time.count()};
  }
  bool is_busier_than(const LoggedWork& other) const {
    return std::pair(rates().wal_bytes, rates().page_writes) >
           std::pair(other.rates().wal_bytes, other.rates().page_writes);
  }
};

struct LoggedInterval {
  LoggedWork work;
  bool follows_last = false;
  bool on_standby = false;
};

// A checkpoint's distance and pages both cover the time since the previous one started.
std::vector<LoggedInterval> intervals_of(const ServerLog& log) {
  std::vector<LoggedInterval> intervals;
  const LoggedCheckpoint* last = nullptr;
  bool follows = false;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (!line.complete || !line.time) continue;
    const LoggedCheckpoint* previous = std::exchange(last, &line);
    if (previous == nullptr) continue;
    const Seconds gap = line.time->before(line.total) - previous->time->before(previous->total);
    // Too long a gap means missing lines, an idle server, or a clock put forward for the summer.
    // Too short a gap means that the line came from another server.
    const Seconds longest = line.time->zone == LogTime::Zone::absent ? 1h + 20s : 70min;
    const bool usable =
        gap <= std::max(longest, 3 * line.total) && gap + 2s >= previous->total && gap > 0s;
    if (usable)
      intervals.push_back({{gap, 1, static_cast<double>(line.pages), line.distance_bytes},
                           follows,
                           line.restartpoint});
    follows = usable;
  }
  return intervals;
}

// A standby's restartpoint uses the primary's latest checkpoint. The two servers' timers drift
// apart, so a restartpoint's distance sometimes spans two checkpoints. Such a distance is
// recognised by being about twice that of the intervals beside it.
void halve_double_distances(std::vector<LoggedInterval>& intervals) {
  for (std::size_t at = 0; at < intervals.size(); ++at) {
    std::optional<double>& bytes = intervals[at].work.wal_bytes;
    std::optional<double> beside;
    if (intervals[at].follows_last) beside = intervals[at - 1].work.wal_bytes;
    if (at + 1 < intervals.size() && intervals[at + 1].follows_last)
      beside = std::max(beside, intervals[at + 1].work.wal_bytes);
    if (intervals[at].on_standby && beside && bytes > 1.5 * *beside && bytes < 2.5 * *beside)
      bytes = std::max(*bytes / 2, *beside);
  }
}

// The most WAL that was written within one `timeout`, as a rate per second. The mean over a longer
// time could hide a burst that forces checkpoints.
double most_wal_in(Seconds timeout, std::span<const LoggedInterval> intervals,
                   const CheckpointHistory& history) {
  constexpr std::size_t kMostAdded = 64;
  double most = static_cast<double>(history.largest_distance_bytes.value_or(0)) / timeout.count();
  for (std::size_t first = 0; first < intervals.size(); ++first) {
    LoggedWork sum;
    for (const LoggedInterval& next :
         intervals.subspan(first, std::min(kMostAdded, intervals.size() - first))) {
      if (sum.intervals > 0 && (!next.follows_last || sum.time >= timeout)) break;
      sum.add(next.work);
      most = std::max(most, sum.wal_bytes.value_or(0) / std::max(sum.time, timeout).count());
    }
  }
  return most;
}

CheckpointHistory history_of(const ServerLog& log) {
  CheckpointHistory history;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    history.forced_by_wal += line.forced_by_wal ? 1 : 0;
    if (!line.complete) continue;
    ++history.count;
    history.longest_sync = std::max(history.longest_sync.value_or(0s), line.sync);
    history.largest_distance_bytes = std::max(history.largest_distance_bytes, line.distance_bytes);
  }
  return history;
}

// The redo speed of the slowest logged recovery, in bytes per CPU second. Recoveries that were too
// short to measure are ignored.
std::optional<double> redo_speed_in(const ServerLog& log) {
  constexpr Seconds kLeastCpu = 200ms;
  std::optional<double> slowest;
  for (const LoggedRecovery& recovery : log.recoveries) {
    if (!(recovery.wal_bytes >= kMiB) || !(recovery.redo_cpu >= kLeastCpu)) continue;
    slowest = std::min(
        slowest.value_or(HUGE_VAL),
        std::max(static_cast<double>(*recovery.wal_bytes) / recovery.redo_cpu->count(), 1e3));
  }
  return slowest;
}

void add_rates(std::vector<LoggedInterval> intervals, Capture& file) {
  // Manual checkpoints in quick succession would otherwise make a false peak.
  constexpr Seconds kShortestPeak = 25s;
  LoggedWork all;
  for (const LoggedInterval& interval : intervals) all.add(interval.work);
  if (all.time < 5s) return;
  halve_double_distances(intervals);
  // The mean includes leftover intervals that are too short to count as a peak, so it can exceed
  // every candidate. The peak starts out as the mean so that it is never lower.
  LoggedWork busiest = all;
  // Page writes may peak at a different time from the WAL.
  std::optional<double> most_pages = all.rates().page_writes;
  LoggedWork open;
  for (const LoggedInterval& interval : intervals) {
    if (!interval.follows_last || open.time >= kShortestPeak) open = {};
    open.add(interval.work);
    if (open.time < kShortestPeak) continue;
    if (!busiest.is_busier_than(open)) busiest = open;
    most_pages = std::max(most_pages, open.rates().page_writes);
  }
  file.peak = busiest.rates();
  file.peak.page_writes = most_pages;
  file.mean = all.rates();
  file.observed = all.time;
  file.checkpoint_interval = std::clamp<Seconds>(busiest.time / busiest.intervals, 1s, 24h);
}

}  // namespace

std::optional<Seconds> checkpoint_timeout_in(const ServerLog& log) {
  std::optional<Seconds> timeout;
  std::optional<LogTime> last_start;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.complete) continue;
    if (line.timed && line.time && last_start && *line.time - *last_start >= 29s)
      timeout = std::min(timeout.value_or(Seconds::max()), *line.time - *last_start);
    last_start = line.time;
  }
  return timeout <= 70min ? timeout : std::nullopt;
}

Logged from_log(const ServerLog& log) {
  Logged logged{{.source = WorkloadSource::log, .checkpoints = history_of(log)}};
  Capture& capture = logged.capture;
  const std::vector<LoggedInterval> intervals = intervals_of(log);
  add_rates(intervals, capture);
  capture.redo_bytes_per_cpu_second = redo_speed_in(log);
  const auto timeout = checkpoint_timeout_in(log);
  if (timeout)
    capture.server_settings = {
        {"checkpoint_timeout", fmt::format("{:.0f}s", std::max(timeout->count(), 30.0))}};
  logged.wal_to_hold = capture.peak.wal_bytes;
  if (logged.wal_to_hold && capture.checkpoints->forced_by_wal > 0)
    logged.wal_to_hold =
        std::max(*logged.wal_to_hold, most_wal_in(timeout.value_or(Settings{}.checkpoint_timeout),
                                                  intervals, *capture.checkpoints));
  return logged;
}

}  // namespace walprobe::workload
