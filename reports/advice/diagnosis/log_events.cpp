#include "reports/advice/diagnosis/log_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/advice/diagnosis/evidence.hpp"
#include "workload/from_log.hpp"

namespace walprobe::advice {
namespace {

// `at` counts from 1970 until the start is known.
LoggedEvent event_of(EventCode code, const std::optional<LogTime>& time,
                     std::optional<Seconds> length, std::string detail) {
  LoggedEvent event{.code = code, .length = length, .detail = std::move(detail)};
  if (!time) return event;
  event.at = time->clock;
  event.logged_at = format_clock(time->has_year ? "%F %T" : "%b %d %T", time->clock);
  if (time->has_year && time->zone == LogTime::Zone::known)
    event.started_at = format_clock("%FT%TZ", time->instant);
  return event;
}

// To the nearest second, since the log may give no more.
std::optional<LogTime> start_of(const LoggedCheckpoint& line, Seconds phase) {
  return line.time ? std::optional(line.time->before(Seconds(std::round(phase.count()))))
                   : std::nullopt;
}

void add_checkpoint_events(const ServerLog& log, std::vector<LoggedEvent>& events) {
  const std::optional<Seconds> timeout = workload::checkpoint_timeout_in(log);
  std::vector<LogTime> timed_starts;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.timed && line.time) timed_starts.push_back(*line.time);
  }
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.forced_by_wal)
      events.push_back(event_of(EventCode::checkpoints_forced, line.time, {}, ""));
    if (line.sync >= kLongSyncPhase)
      events.push_back(
          event_of(EventCode::long_checkpoint_sync, start_of(line, line.sync), line.sync,
                   line.files && line.slowest_file
                       ? fmt::format("{} files, the slowest {}", format_number(*line.files),
                                     format_duration(*line.slowest_file))
                       : ""));
    if (!line.time || line.total < 30s) continue;
    // The next timed checkpoint was overdue, and began at once.
    const auto next = std::ranges::lower_bound(timed_starts, *line.time);
    if ((next != timed_starts.end() && *next - *line.time < 1s) ||
        (timeout && line.total > *timeout + 1s))
      events.push_back(event_of(EventCode::checkpoint_overran, start_of(line, line.total),
                                line.total, "longer than checkpoint_timeout"));
  }
}

void add_troubles(const ServerLog& log, std::vector<LoggedEvent>& events) {
  using enum EventCode;
  // In the order of `LoggedTrouble::Kind`.
  constexpr std::array kCodes{damage,     io_error,    disk_full,  files_missing,
                              file_error, file_denied, file_limit, panic};
  for (const LoggedTrouble& trouble : log.troubles) {
    const EventCode code = kCodes.at(static_cast<std::size_t>(trouble.kind));
    const auto length = trouble.length > 0s ? std::optional(trouble.length) : std::nullopt;
    events.push_back(event_of(code, trouble.time, length, trouble.message));
    if (trouble.panic && code != EventCode::panic)
      events.push_back(event_of(EventCode::panic, trouble.time, length, trouble.message));
  }
}

// The warning repeats a checkpoint's own line, where that is logged.
void add_short_intervals(const ServerLog& log, std::vector<LoggedEvent>& events) {
  std::vector<std::optional<LogTime>> forced;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.forced_by_wal) forced.push_back(line.time);
  }
  for (const LoggedSpan& warning : log.short_intervals) {
    const auto next = std::ranges::lower_bound(forced, warning.time);
    if (next != forced.end() && (!warning.time || **next - *warning.time <= 2s)) continue;
    events.push_back(event_of(EventCode::checkpoints_forced, warning.time, {},
                              format_duration(warning.length) + " after the one before"));
  }
}

std::optional<LogTime> start_of(const std::optional<LogTime>& end, Seconds length) {
  return end ? std::optional(end->before(length)) : std::nullopt;
}

void add_timings(const ServerLog& log, std::vector<LoggedEvent>& events) {
  for (const LoggedSpan& commit : log.slow_commits)
    events.push_back(
        event_of(EventCode::slow_commit, start_of(commit.time, commit.length), commit.length, ""));
  for (const LoggedVacuum& vacuum : log.vacuums) {
    if (!had_slow_reads(vacuum) && !mostly_waited(vacuum)) continue;
    std::string detail =
        vacuum.pages_read > 0
            ? fmt::format("{} pages read at {} each", format_number(vacuum.pages_read),
                          format_duration(vacuum.reading / vacuum.pages_read))
            : "I/O";
    if (vacuum.elapsed > 0s) detail += ", in a run of " + format_duration(vacuum.elapsed);
    events.push_back(event_of(EventCode::slow_vacuum, start_of(vacuum.time, vacuum.elapsed),
                              vacuum.reading + vacuum.writing, detail));
  }
}

std::string describe_redo(const LoggedRecovery& recovery) {
  std::string text = "redo " + format_duration(recovery.redo.value());
  if (recovery.wal_bytes_per_second)
    text += " at " + format_size(static_cast<std::uint64_t>(*recovery.wal_bytes_per_second)) + "/s";
  if (const auto waited = redo_waited(recovery))
    text += fmt::format(" ({:.0f}% waiting)", 100 * (*waited / *recovery.redo));
  return text;
}

LoggedEvent event_of(const LoggedRecovery& recovery) {
  std::vector<std::string> parts;
  if (recovery.sync_files)
    parts.push_back("syncing files " + format_duration(*recovery.sync_files));
  if (recovery.redo) parts.push_back(describe_redo(recovery));
  if (recovery.checkpoint) parts.push_back("checkpoint " + format_duration(*recovery.checkpoint));
  if (recovery.wal_bytes) parts.push_back(format_size(*recovery.wal_bytes) + " of WAL");
  if (recovery.as_standby) parts.emplace_back("as a standby");
  if (!recovery.finished) parts.emplace_back("not finished");
  const bool timed =
      !recovery.finished
          ? recovery.length() > 0s
          : recovery.sync_files && (recovery.as_standby ? recovery.redo : recovery.checkpoint);
  return event_of(EventCode::crash_recovery, recovery.time,
                  timed ? std::optional(recovery.length()) : std::nullopt, join(parts, ", "));
}

}  // namespace

bool had_slow_reads(const LoggedVacuum& vacuum) {
  constexpr double kFewestPages = 20;
  return vacuum.pages_read >= kFewestPages && vacuum.reading > kSlowRequest * vacuum.pages_read;
}

// Pages from the kernel's cache count as reads too, and take far less than this.
bool mostly_waited(const LoggedVacuum& vacuum) {
  constexpr Seconds kQuickestDisk = 50us;
  const Seconds waited = vacuum.reading + vacuum.writing;
  return waited >= kLongWait && 2 * waited >= vacuum.elapsed && vacuum.elapsed > 0s &&
         waited > kQuickestDisk * vacuum.pages_read;
}

std::optional<Seconds> redo_waited(const LoggedRecovery& recovery) {
  if (!recovery.redo_cpu || recovery.redo < kLongWait) return std::nullopt;
  return std::max<Seconds>(*recovery.redo - *recovery.redo_cpu, 0s);
}

void add_time_line(const ServerLog& log, Diagnosis& diagnosis) {
  constexpr double kMostPhases = 200;
  std::vector<LoggedEvent>& events = diagnosis.events;
  add_troubles(log, events);
  for (const LoggedRecovery& recovery : log.recoveries) events.push_back(event_of(recovery));
  add_checkpoint_events(log, events);
  add_short_intervals(log, events);
  add_timings(log, events);
  std::ranges::stable_sort(events, {}, &LoggedEvent::at);

  std::optional<Seconds>& start = diagnosis.clock_start;
  std::optional<Seconds> end;
  const auto cover = [&](Seconds from, Seconds to) {
    start = std::min(start.value_or(from), from);
    end = std::max(end.value_or(to), to);
  };
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (line.time) cover(line.time->clock - line.sync, line.time->clock);
  }
  for (const LoggedEvent& event : events) {
    if (event.at) cover(*event.at, *event.at + event.length.value_or(0s));
  }
  if (!start) return;
  diagnosis.observed = *end - *start;
  for (LoggedEvent& event : events) {
    if (event.at) *event.at -= *start;
  }
  std::map<double, SyncPhase> longest;
  for (const LoggedCheckpoint& line : log.checkpoints) {
    if (!line.time || !line.complete) continue;
    const Seconds at = line.time->clock - line.sync - *start;
    SyncPhase& kept = longest[std::floor(kMostPhases * (at / (*diagnosis.observed + 1s)))];
    if (line.sync >= kept.length) kept = {at, line.sync};
  }
  for (const auto& [part, phase] : longest) diagnosis.sync_phases.push_back(phase);
}

}  // namespace walprobe::advice
