#include "reports/advice/captured_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/advice/workload_model.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// Over two years of checkpoints at the default pace. Longer logs are sorted in batches.
constexpr std::size_t kMostLines = 500'000;
// Manual checkpoints in quick succession would otherwise make a false peak.
constexpr Seconds kShortestPeak = 25s;

}  // namespace

void CheckpointLog::Stretch::add(const Stretch& more) {
  time += more.time;
  intervals += more.intervals;
  pages += more.pages;
  if (more.wal_bytes) wal_bytes = wal_bytes.value_or(0) + *more.wal_bytes;
}

WorkloadRates CheckpointLog::Stretch::rates() const {
  if (time <= 0s) return {};
  return {.wal_bytes = wal_bytes ? std::optional(*wal_bytes / time.count()) : std::nullopt,
          .page_writes = pages / time.count()};
}

void CheckpointLog::add(const LoggedCheckpoint& line) {
  any_ = true;
  lines_.push_back(line);
  if (lines_.size() == kMostLines) fold();
}

// A checkpoint's distance and pages both cover the time since the previous one started.
void CheckpointLog::add_interval(const LoggedCheckpoint& previous, const LoggedCheckpoint& line,
                                 Stretch& open) {
  const Seconds gap = (*line.time - line.total) - (*previous.time - previous.total);
  // Too long a gap means missing lines or an idle server. Too short a gap means that the line came
  // from another server.
  if (gap > std::max<Seconds>(70min, 3 * line.total) || gap + 2s < previous.total || gap <= 0s) {
    open = {};
    return;
  }
  Stretch interval{gap, 1, static_cast<double>(line.pages)};
  if (line.distance_bytes) interval.wal_bytes = static_cast<double>(*line.distance_bytes);
  all_.add(interval);
  open.add(interval);
  if (open.time < kShortestPeak) return;
  const WorkloadRates rates = open.rates();
  const WorkloadRates most = busiest_.rates();
  if (std::tie(rates.wal_bytes, rates.page_writes) > std::tie(most.wal_bytes, most.page_writes))
    busiest_ = open;
  most_pages_ = std::max(most_pages_, rates.page_writes);
  open = {};
}

void CheckpointLog::fold() {
  // Sort a start before its own end, even when both have the same timestamp.
  std::ranges::sort(lines_, {}, [](const LoggedCheckpoint& line) {
    return std::tie(line.time, line.complete, line.pages, line.total);
  });
  const auto repeats =
      std::ranges::unique(lines_, [](const LoggedCheckpoint& one, const LoggedCheckpoint& other) {
        return one.time && one == other;
      });
  lines_.erase(repeats.begin(), repeats.end());
  const LoggedCheckpoint* last_start = nullptr;
  const LoggedCheckpoint* last_end = nullptr;
  Stretch open;
  for (const LoggedCheckpoint& line : lines_) {
    if (!line.complete) {
      history_.forced_by_wal += line.forced_by_wal ? 1 : 0;
      // The timer restarts at each checkpoint and an idle server skips some, so the shortest gap is
      // the best estimate of checkpoint_timeout.
      if (line.timed && last_start != nullptr && last_start->time &&
          *line.time - *last_start->time >= 29s)
        timeout_ = std::min(timeout_.value_or(Seconds::max()), *line.time - *last_start->time);
      last_start = &line;
      continue;
    }
    ++history_.count;
    history_.longest_sync = std::max(history_.longest_sync.value_or(0s), line.sync);
    history_.largest_distance_bytes =
        std::max(history_.largest_distance_bytes, line.distance_bytes);
    before_version_10_ |= line.before_version_10;
    if (last_end != nullptr && last_end->time) add_interval(*last_end, line, open);
    last_end = &line;
  }
  lines_.clear();
}

WorkloadFile CheckpointLog::finish(std::optional<double> commits_per_second) {
  if (!any_)
    throw UsageError("no checkpoint was found in the log",
                     "set log_checkpoints = on and lc_messages = 'C', or use --dbname");
  fold();
  if (busiest_.intervals == 0 && all_.time >= 5s) busiest_ = all_;
  WorkloadFile file{
      .source = WorkloadSource::log, .peak = busiest_.rates(), .checkpoints = history_};
  file.peak.commits = commits_per_second;
  file.peak.page_writes = std::max(file.peak.page_writes, most_pages_);
  if (timeout_ && *timeout_ <= 70min)
    file.server_settings = {
        {"checkpoint_timeout", fmt::format("{:.0f}s", std::max(timeout_->count(), 30.0))}};
  if (busiest_.intervals > 0) {
    file.mean = all_.rates();
    file.observed = all_.time;
    file.checkpoint_interval = std::clamp<Seconds>(busiest_.time / busiest_.intervals, 1s, 24h);
  }
  if (!file.peak.wal_bytes) {
    file.findings.push_back(raised(
        "rate_unknown",
        busiest_.intervals > 0
            ? "the log's checkpoint lines have no distance= field, so the WAL rate is unknown"
            : "the WAL rate is unknown: the log does not have two consecutive checkpoints with "
              "timestamps",
        "give more of the log, from version 9.5 or later, with %m in its log_line_prefix"));
  }
  if (!commits_per_second)
    file.findings.push_back(
        raised("rate_unknown", "a server log does not show the commit rate, which a replay needs",
               "add --rate with your peak write transactions per second, or use --dbname"));
  advise_on(file, file.peak.wal_bytes, before_version_10_);
  return file;
}

}  // namespace walprobe::advice
