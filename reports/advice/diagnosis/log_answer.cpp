#include "reports/advice/diagnosis/log_answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/capture/captured.hpp"

namespace walprobe::advice {
namespace {

using Answer = std::optional<LogAnswer>;

Answer of_grave_faults(const ServerLog& /*log*/, const EventsBy& events) {
  if (events.contains(EventCode::io_error))
    return LogAnswer{IsDisk::yes, Cause::unknown,
                     "Yes: the storage failed or went away, and data may be damaged"};
  if (events.contains(EventCode::disk_full))
    return LogAnswer{IsDisk::yes, Cause::unknown, "Yes: the disk ran out of space"};
  if (events.contains(EventCode::files_missing))
    return LogAnswer{
        .text = "Perhaps: files have vanished. The volume is unmounted, or they were deleted"};
  if (events.contains(EventCode::damage))
    return LogAnswer{.text = "Perhaps: data is damaged, and the log does not show the cause"};
  return std::nullopt;
}

// Whether a commit was slow during a checkpoint's long sync phase.
bool commits_met_sync(const EventsBy& events) {
  if (!events.contains(EventCode::slow_commit) || !events.contains(EventCode::long_checkpoint_sync))
    return false;
  const std::vector<LoggedEvent>& commits = events.at(EventCode::slow_commit);
  return std::ranges::any_of(
      events.at(EventCode::long_checkpoint_sync), [&](const LoggedEvent& sync) {
        if (!sync.at) return false;
        const auto next =
            std::ranges::lower_bound(commits, std::optional(*sync.at - 1s), {}, &LoggedEvent::at);
        return next != commits.end() && next->at < *sync.at + sync.length.value_or(0s);
      });
}

Answer of_long_waits(const ServerLog& log, const EventsBy& events) {
  if (commits_met_sync(events))
    return LogAnswer{IsDisk::yes, Cause::page_writes,
                     "Yes: commits stalled while a checkpoint waited for the disk"};
  if (std::ranges::any_of(log.checkpoints,
                          [](const LoggedCheckpoint& line) { return line.sync >= kLongWait; }))
    return LogAnswer{IsDisk::yes, Cause::page_writes,
                     "Yes: checkpoints had long waits for the disk, which can stall commits"};
  if (std::ranges::any_of(log.vacuums, [](const LoggedVacuum& one) {
        return had_slow_reads(one) && one.reading >= kLongWait;
      }))
    return LogAnswer{IsDisk::yes, Cause::reads,
                     "Yes: autovacuum's reads were slow, and queries' reads will be too"};
  return std::nullopt;
}

Answer of_refusal(const EventsBy& events) {
  if (events.contains(EventCode::file_error))
    return LogAnswer{
        .text = "Cannot tell: an operation on a file failed, and walprobe does not know why"};
  if (events.contains(EventCode::file_denied))
    return LogAnswer{IsDisk::no, Cause::unknown,
                     "No: the server was refused access to its own files"};
  if (events.contains(EventCode::file_limit))
    return LogAnswer{IsDisk::no, Cause::unknown,
                     "No: the server reached a limit of the operating system"};
  return std::nullopt;
}

Answer of_panic(const ServerLog& log, const EventsBy& events) {
  if (!events.contains(EventCode::panic)) return std::nullopt;
  if (std::ranges::any_of(log.troubles, [](const LoggedTrouble& one) {
        return one.kind == LoggedTrouble::Kind::other;
      }))
    return LogAnswer{.text =
                         "Cannot tell: the server panicked, and its message is not about a file"};
  return of_refusal(events);
}

Answer of_long_recovery(const ServerLog& log, const EventsBy& /*events*/) {
  if (log.recoveries.empty()) return std::nullopt;
  const LoggedRecovery longest = std::ranges::max(log.recoveries, {}, &LoggedRecovery::length);
  const Seconds syncing = longest.sync_files.value_or(0s);
  const Seconds waiting = redo_waited(longest).value_or(0s);
  if (syncing + waiting < kLongWait || 2 * (syncing + waiting) <= longest.length())
    return std::nullopt;
  if (syncing > waiting)
    return LogAnswer{
        IsDisk::partly,
        Cause::page_writes,
        "Partly: a recovery spent most of its time syncing files",
        {"set recovery_init_sync_method = syncfs (version 14 on) to sync all files at once"}};
  return LogAnswer{
      IsDisk::partly,
      Cause::reads,
      fmt::format("Partly: a recovery's redo waited for {:.0f}% of its time, most likely for reads",
                  100 * (waiting / *longest.redo)),
      {"to shorten recovery, lower checkpoint_timeout or use a disk with faster reads"}};
}

Answer of_short_waits(const ServerLog& /*log*/, const EventsBy& events) {
  if (events.contains(EventCode::long_checkpoint_sync) ||
      events.contains(EventCode::checkpoint_overran))
    return LogAnswer{IsDisk::partly, Cause::page_writes,
                     "Partly: the disk delayed checkpoints, but never for long"};
  if (events.contains(EventCode::slow_vacuum))
    return LogAnswer{IsDisk::partly, Cause::reads,
                     "Partly: autovacuum spent much of its time waiting for the disk"};
  return std::nullopt;
}

// What may be the disk, and so forbids a "no".
Answer of_doubts(const ServerLog& log, const EventsBy& events) {
  if (events.contains(EventCode::slow_commit))
    return LogAnswer{.text = "Perhaps: commits stalled, on a WAL sync or on a synchronous standby"};
  if (!log.recoveries.empty() && !log.recoveries.back().finished &&
      log.recoveries.back().length() > 0s)
    return LogAnswer{
        .text = "Cannot tell yet: a recovery is still running where the log ends",
        .next = {"to see whether the disk slows the recovery, run `walprobe watch DIR --passive`"}};
  if (std::ranges::any_of(log.recoveries, [](const LoggedRecovery& one) {
        return !one.redo_cpu && one.length() >= 3 * kLongWait;
      }))
    return LogAnswer{.text = "Cannot tell: a recovery took long, and the log does not say why"};
  return of_refusal(events);
}

LogAnswer of_quiet_log(const ServerLog& log) {
  LogAnswer answer{IsDisk::no, Cause::none,
                   "No sign of it: every checkpoint synced within a second"};
  if (std::ranges::none_of(log.checkpoints, &LoggedCheckpoint::complete)) {
    answer = {.text = "Cannot tell: no finished checkpoint was found in the log"};
    // A forced checkpoint would have had lines of its own.
    if (!unread_lines_finding(log))
      answer.next.emplace_back(
          log.checkpoints.empty() && !log.short_intervals.empty() ? "set log_checkpoints = on"
          : log.checkpoints.empty()
              ? "give a part of the log that has checkpoints; if none has, set log_checkpoints = on"
              : "give more of the log");
  } else if (unread_lines_finding(log)) {
    answer = {.text =
                  "Cannot tell: part of the log could not be read, and the rest shows no problem"};
  }
  answer.next.emplace_back("to see what slows queries down now, run this with --dbname");
  return answer;
}

}  // namespace

LogAnswer answer_from(const ServerLog& log, const EventsBy& events) {
  for (const auto rule :
       {of_grave_faults, of_long_waits, of_panic, of_long_recovery, of_short_waits, of_doubts}) {
    if (const Answer answer = rule(log, events)) return *answer;
  }
  return of_quiet_log(log);
}

}  // namespace walprobe::advice
