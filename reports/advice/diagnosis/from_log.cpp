#include "reports/advice/diagnosis/from_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/advice/capture/captured.hpp"
#include "reports/advice/diagnosis/log_answer.hpp"
#include "reports/advice/diagnosis/log_patterns.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

constexpr const char* kCopyFirst =
    "before anything else, stop the server and copy its directory, WAL included";

std::string range_of(const std::vector<LoggedSpan>& spans) {
  const auto [least, most] = std::ranges::minmax(spans, {}, &LoggedSpan::length);
  const std::string low = format_duration(least.length);
  const std::string high = format_duration(most.length);
  return low == high ? high : low + " to " + high;
}

// Commits that waited for the same sync, or the same standby, are let go at the same moment.
std::size_t most_ended_together(const std::vector<LoggedSpan>& commits) {
  constexpr Seconds kSameMoment = 20ms;
  std::size_t most = 0;
  for (std::size_t first = 0, last = 0; last < commits.size(); ++last) {
    while (first < last &&
           (!commits[first].time || *commits[last].time - *commits[first].time > kSameMoment))
      ++first;
    most = std::max(most, last - first + 1);
  }
  return most;
}

// It tells of the first fault, and of the longest wait.
std::string message_for(EventCode code, const std::vector<LoggedEvent>& events,
                        const ServerLog& log) {
  const LoggedEvent& told =
      is_fault(code) ? events.front() : *std::ranges::max_element(events, {}, &LoggedEvent::length);
  const std::string when = told.logged_at ? "at " + *told.logged_at : "at an unknown time";
  const bool forced = code == EventCode::checkpoints_forced;
  const std::string times =
      format_number(static_cast<double>(events.size())) + (forced ? " checkpoints, " : " times, ");
  if (code == EventCode::slow_commit && events.size() > 1) {
    const std::size_t together = most_ended_together(log.slow_commits);
    return fmt::format("{}{}, the longest {}{}", times, range_of(log.slow_commits), when,
                       together > 1 ? fmt::format("; {} ended together", together) : "");
  }
  if (forced && events.size() > 1 && !log.short_intervals.empty())
    return fmt::format("{}{}{} apart, first {}", times,
                       log.short_intervals.size() < events.size() ? "some " : "",
                       range_of(log.short_intervals), when);
  std::string message = forced ? "a checkpoint " : "";
  if (events.size() > 1) message = times + (is_fault(code) || !told.length ? "first " : "up to ");
  if (!is_fault(code) && told.length) message += format_duration(*told.length) + " ";
  return message + when + (told.detail.empty() ? "" : ": " + told.detail);
}

// One finding for all the events of a code.
Finding finding_of(EventCode code, const std::string& message, const ServerLog& log) {
  switch (code) {
    case EventCode::damage:
      return raised("damage", message, kCopyFirst);
    case EventCode::io_error:
      return raised("io_error", message,
                    "check the kernel log (dmesg), the mount and the drive's health");
    case EventCode::disk_full:
      return raised("disk_full", message,
                    "free space or grow the volume, but never delete files in pg_wal");
    case EventCode::files_missing:
      return raised(
          "files_missing", message,
          "check that the volume is mounted, before anything runs initdb in that directory");
    case EventCode::file_error:
      return raised("file_error", message,
                    "look at the kernel log (dmesg), and test the volume with `walprobe run`");
    case EventCode::file_denied:
      return raised("file_denied", message,
                    "check that file's owner and mode, and any security module");
    case EventCode::file_limit:
      return raised("file_limit", message, "raise the limit that the message names");
    case EventCode::panic:
      return raised("panic", message, "fix what the PANIC names");
    case EventCode::crash_recovery:
      return raised("crash_recovery", message,
                    "read the log just before the recovery to find why the server stopped");
    case EventCode::slow_commit:
      return raised("slow_commit", message,
                    "unless a standby is synchronous, catch the next stall with `walprobe watch`");
    case EventCode::slow_vacuum:
      return raised("slow_vacuum", message, "check whether the volume was at its cap at that time");
    case EventCode::long_checkpoint_sync:
      return raised("long_checkpoint_sync", message, cure_for_long_sync(log));
    case EventCode::checkpoint_overran:
      return raised("checkpoint_overran", message,
                    "run `walprobe watch` to see what else uses the disk during checkpoints");
    case EventCode::checkpoints_forced:
      break;
  }
  return raised("checkpoints_forced", message, "raise max_wal_size");
}

// After a grave fault the rest can wait, and a PANIC whose reason is known needs no cure of its
// own.
void add_cures(const ServerLog& log, const EventsBy& events, Diagnosis& diagnosis) {
  const bool grave = !events.empty() && events.begin()->first <= EventCode::files_missing;
  std::vector<std::string>& next = diagnosis.next;
  if (events.contains(EventCode::io_error) && !events.contains(EventCode::damage))
    next.emplace_back(kCopyFirst);
  for (const Finding& finding : diagnosis.findings) {
    const auto code = from_name<EventCode>(finding.code);
    const bool can_wait = grave ? !code || *code > EventCode::files_missing
                                : events.contains(EventCode::panic) && (!code || !is_fault(*code));
    if (!finding.is_problem() || can_wait ||
        (code == EventCode::panic && events.begin()->first != code))
      continue;
    // A job that causes slow syncs comes before tuning.
    next.insert(finding.code == "syncs_slow_daily" ? next.begin() : next.end(), finding.hint);
  }
  if (std::ranges::any_of(log.recoveries,
                          [](const LoggedRecovery& one) { return one.length() >= 3 * kLongWait; }))
    next.emplace_back(
        "make sure that no startup probe or timeout kills a recovery: it would start over");
}

// The first faults matter most, and the longest waits.
std::vector<LoggedEvent> events_to_list(EventsBy events) {
  constexpr std::size_t kMostOfCode = 50;
  std::vector<LoggedEvent> listed;
  for (auto& [code, alike] : events) {
    if (!is_fault(code)) std::ranges::stable_sort(alike, std::greater{}, &LoggedEvent::length);
    alike.resize(std::min(alike.size(), kMostOfCode));
    std::ranges::move(alike, std::back_inserter(listed));
  }
  std::ranges::stable_sort(listed, {}, &LoggedEvent::at);
  return listed;
}

}  // namespace

Diagnosis diagnosis_of(const ServerLog& log) {
  const std::optional<Finding> unread = unread_lines_finding(log);
  if (!log.has_messages && log.checkpoints.empty() && !unread)
    throw UsageError("no message of a PostgreSQL server was found",
                     "check that it is the right file");
  Diagnosis diagnosis{.source = WorkloadSource::log};
  add_time_line(log, diagnosis);
  EventsBy events;
  for (LoggedEvent& event : std::exchange(diagnosis.events, {}))
    events[event.code].push_back(std::move(event));
  if (!log.checkpoints.empty()) {
    WorkloadFile workload = workload_of(log, std::nullopt);
    diagnosis.checkpoints = workload.checkpoints;
    if (events.contains(EventCode::checkpoints_forced))
      diagnosis.settings = std::move(workload.settings);
  }

  std::vector<Finding>& findings = diagnosis.findings;
  for (const auto& [code, alike] : events) {
    findings.push_back(finding_of(code, message_for(code, alike, log), log));
    if (code == EventCode::checkpoints_forced && !diagnosis.settings.empty())
      findings.back().hint +=
          " to " + diagnosis.settings.front().value + ", if pg_wal has room for that";
  }
  add_checkpoint_findings(log, findings);
  for (const auto& finding : {unread, pacing_note(log)}) {
    if (finding) findings.push_back(*finding);
  }
  add_cures(log, events, diagnosis);
  LogAnswer answer = answer_from(log, events);
  diagnosis.is_disk = answer.is_disk;
  diagnosis.cause = answer.cause;
  diagnosis.answer = std::move(answer.text);
  std::ranges::move(answer.next, std::back_inserter(diagnosis.next));
  diagnosis.events = events_to_list(std::move(events));
  return diagnosis;
}

}  // namespace walprobe::advice
