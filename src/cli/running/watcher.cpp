#include "cli/running/watcher.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "device/inspect.hpp"
#include "os/files/wear.hpp"
#include "os/host.hpp"
#include "os/processes/signals.hpp"
#include "os/targets/scratch.hpp"
#include "os/terminal/console.hpp"
#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/json/anonymous.hpp"

namespace walprobe::cli {
namespace {

Report blank_report(const WatchRequest& request) {
  return {.tool = this_tool(),
          .host = {os::host_name(), os::kernel_release(), os::usable_cpus()},
          .run = RunRecord{.started_at = os::utc_timestamp(os::wall_time()),
                           .options = {.directory = request.directory,
                                       .probes = {"watch"},
                                       .time = request.time.value_or(0s),
                                       .clients = {1},
                                       .allow_live = request.allow_live}},
          .target = device::inspect(request.directory)};
}

// The usual cures go on to name options of `run`.
std::optional<std::string> cure_in_watch(const IoError& error) {
  if (error.code() == ENOENT)
    return "the directory was removed; watch one that nothing deletes or cleans up";
  const auto cure = cure_for_limit(error);
  return cure ? std::optional(cure->substr(0, cure->find(", or "))) : std::nullopt;
}

}  // namespace

Watcher::Watcher(const WatchRequest& request)
    : request_(request),
      started_(clock_.now()),
      blank_(blank_report(request)),
      watch_(system_, blank_.target, clock_, request.threshold, [this](WatchedStall& stall) {
        advice::explain(stall);
        tell_of(stall);
      }) {
  if (request.passive && !watch_.sees_device())
    throw MeasureError("the system shows no device counters for " + request.directory +
                       ", which is on " + blank_.target.filesystem.type +
                       "; leave out --passive, and walprobe will time small commits there instead");
}

void Watcher::tell(const std::string& line) {
  const formats::Format format = request_.output.format();
  const bool for_people = format == formats::Format::text || format == formats::Format::summary;
  printer_.post(for_people ? os::Stream::out : os::Stream::error, line);
}

void Watcher::tell_of(WatchedStall stall) {
  if (request_.output.is_anonymous()) anonymize(stall);
  tell(fmt::format("{}  stall of {}  {}: {}", stall.started_at, format_duration(stall.duration),
                   name(stall.cause), stall.explanation));
}

Report Watcher::report_so_far() {
  Report report = blank_;
  RunRecord& run = *report.run;
  const WatchResult& watch = report.probes.watch.emplace(watch_.result());
  if (const auto use = watch_.device_use()) run.device_use = {*use};
  run.rebuilding = device::rebuilding_arrays(system_, report.target);
  run.duration = clock_.now() - started_;
  run.bytes_written = os::bytes_written();
  for (const StallTotal& total : watch.totals) {
    if (total.cause == StallCause::paused) run.paused = total.duration;
  }
  // A watch without --time has no planned end, so its report is complete at any moment.
  report.complete = !request_.time;
  advice::judge_report(report);
  return report;
}

void Watcher::announce_blocked_calls() {
  const Nanos first = std::max<Nanos>(to_nanos(request_.threshold), 1s);
  Nanos paused = clock_.paused();
  for (Nanos next = first; !stop_; clock_.sleep_for(30ms)) {
    const Nanos waited = watch_.look().value_or(0ns);
    if (waited == 0ns) paused = clock_.paused();
    const Nanos blocked = waited - (clock_.paused() - paused);
    if (blocked < first) next = first;
    if (blocked < next) continue;
    next = 2 * blocked;
    tell(fmt::format(
        "{}  {} has been blocked for {}, and still is", os::utc_timestamp(os::wall_time()),
        request_.passive ? "I/O on the device" : "a commit", format_duration(blocked)));
  }
}

void Watcher::save_now_and_then() {
  // Limits how often reports are saved, so that saves and commits together write under 50 kB/s.
  constexpr double kBytesPerSecond = 10'000;
  bool failing = false;
  for (Nanos due = clock_.now() + 1s; !stop_; clock_.sleep_for(100ms)) {
    if (clock_.now() < due) continue;
    std::uint64_t bytes = 0;
    try {
      bytes = request_.output.save_so_far(request_.gate.checked_if_asked(report_so_far()));
      failing = false;
    } catch (const Interrupted&) {
      return;
    } catch (const std::exception& error) {
      if (!std::exchange(failing, true))
        printer_.post(os::Stream::error,
                      std::string(error.what()) + "; the watch goes on, and will try again");
    }
    due = clock_.now() +
          std::max<Nanos>(3s, to_nanos(Seconds(static_cast<double>(bytes) / kBytesPerSecond)));
  }
}

// The output may be on the disk that stalls, so each of the three jobs has a thread.
void Watcher::watch(os::Directory* scratch) {
  const auto stop = [this] { stop_ = true; };
  const os::Task announcer([this] { announce_blocked_calls(); }, stop);
  std::optional<os::Task> saver;
  if (request_.output.has_files()) saver.emplace([this] { save_now_and_then(); }, stop);
  const Nanos end = request_.time ? clock_.now() + to_nanos(*request_.time) : Nanos::max();
  if (scratch != nullptr) return watch_.commit_until(*scratch, end);
  watch_.listen_until(end);
}

Report Watcher::run() {
  std::optional<os::ScratchDirectory> scratch;
  try {
    if (!request_.passive) scratch.emplace(request_.directory);
  } catch (const IoError& error) {
    const auto cure = cure_in_watch(error);
    throw MeasureError(error.what() + (cure ? "; " + *cure : ""));
  }
  // On btrfs each commit would otherwise cost the disk ten times its size.
  if (scratch && blank_.target.filesystem.type == "btrfs")
    scratch->directory().disable_copy_on_write();
  if (!request_.quiet)
    printer_.post(
        os::Stream::error,
        fmt::format("watching {} for stalls over {}, {}", request_.directory,
                    format_duration(request_.threshold),
                    request_.time ? "for " + format_duration(*request_.time) : "until Ctrl-C"));
  RunRecord& run = *blank_.run;
  try {
    watch(scratch ? &scratch->directory() : nullptr);
  } catch (const Interrupted& interrupted) {
    if (request_.time) run.interrupted_by = interrupted.signal();
  } catch (const IoError& error) {
    run.error = error.what();
    run.cure = cure_in_watch(error);
    printer_.post(os::Stream::error, *run.error + (run.cure ? "; " + *run.cure : ""));
  }
  Report report = report_so_far();
  report.complete = !run.error && !run.interrupted_by;
  printer_.drain(1s);
  return report;
}

}  // namespace walprobe::cli
