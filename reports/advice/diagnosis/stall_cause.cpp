#include "reports/advice/diagnosis/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

using Blame = std::pair<StallCause, std::string>;

Blame why_not_running(const StallEvidence& seen) {
  const Micros half = seen.not_running / 2;
  if (seen.throttled >= half) return {StallCause::cpu, "a cgroup's CPU quota was used up"};
  if (seen.queued >= half) return {StallCause::cpu, "walprobe waited for a free CPU"};
  if (seen.stolen >= half / 2)
    return {StallCause::cpu, "the hypervisor took the CPU away (steal time)"};
  return {StallCause::paused,
          "walprobe was not running: it or its virtual machine was stopped or frozen"};
}

// A cgroup holds requests back before the device sees them. So under a limit that binds, the device
// does about as much as the limit allows. The kernel charges a flush as a write.
const IoLimit* binding_limit(const StallEvidence& seen, bool device_was_busy) {
  const DiskTraffic& traffic = *seen.traffic;
  for (const IoLimit& limit : seen.io_limits) {
    const double used =
        (limit.of_bytes() ? traffic.bytes_per_second : traffic.operations_per_second) /
        limit.per_second;
    // Small writes are charged one by one, and may be merged before the device counts them.
    const double most_charged =
        limit.of_bytes() ? used : 2 * traffic.bytes_per_second / (4 * kKiB) / limit.per_second;
    const bool binds = device_was_busy ? used > 0.7 && used < 1.5 : most_charged > 0.5;
    if (limit.of_writes() && binds) return &limit;
  }
  return nullptr;
}

Blame the_others(const StallEvidence& seen) {
  const double reads =
      seen.traffic->reads_per_second.value_or(0) / seen.traffic->operations_per_second;
  std::string text =
      fmt::format("the disk was busy with {}: {} IOPS and {}/s",
                  reads > 0.75   ? "reads"
                  : reads < 0.25 ? "writes"
                                 : "reads and writes",
                  format_number(seen.traffic->operations_per_second),
                  format_size(static_cast<std::uint64_t>(seen.traffic->bytes_per_second)));
  if (!seen.rebuilding.empty())
    text += ", while RAID was rebuilding or being checked: " + join(seen.rebuilding, ", ");
  if (!seen.processes.empty()) text += "; the heaviest I/O was from " + describe(seen.processes);
  return {StallCause::other_io, text};
}

Blame blame_for(const StallEvidence& seen, Micros length) {
  // A commit is a write and a flush, and a journal adds a few more.
  constexpr double kOwnOperations = 8;
  constexpr double kOwnBytes = kMiB;
  if (seen.not_running >= length / 2) return why_not_running(seen);
  if (!seen.traffic) return {StallCause::unknown, "the system shows no counters for this device"};
  const bool stuck = seen.stuck >= length / 2;
  const bool busy = stuck || seen.traffic->busy_share >= 0.5;
  const double seconds = Seconds(length).count();
  const bool others = seen.traffic->operations_per_second * seconds > kOwnOperations ||
                      seen.traffic->bytes_per_second * seconds > kOwnBytes;
  if (seen.discarding >= length / 2)
    return {StallCause::other_io,
            "the disk was busy with discards, as from fstrim or `mount -o discard`"};
  if (stuck)
    return {StallCause::device, "the device had requests pending and completed none for " +
                                    format_duration(seen.stuck)};
  if (const IoLimit* limit = binding_limit(seen, busy))
    return {StallCause::cgroup_io,
            fmt::format("the cgroup {} allows {}", limit->cgroup, describe_cap(*limit))};
  if (busy && others) return the_others(seen);
  if (busy) return {StallCause::device, "the device was slow, and nobody else was using it"};
  return {StallCause::unknown,
          "the device was not busy: suspect the file system, a snapshot or a hidden limit"};
}

constexpr const char* kAskTheServer =
    "run `walprobe diagnose` to see why PostgreSQL itself does so much I/O";

bool is_servers_own(const std::vector<ProcessIo>& processes) {
  return !processes.empty() &&
         (processes[0].name == "postgres" || processes[0].name == "postmaster");
}

std::string cure_for(StallCause cause, const WatchResult& watch) {
  // In the order of `StallCause`.
  constexpr auto kStallCures =
      names("throttle the other I/O, or move it or the WAL to another disk",
            "raise or remove the cgroup's limit, for the server too",
            "raise the CPU quota, or take load off this host: the disk is not at fault",
            "look for snapshots, live migration or an overloaded host: the disk is not at fault",
            "check the kernel log (dmesg), the drive's health, and the volume's limits",
            "look in the kernel log (dmesg) and the server's log around the times of the stalls");
  const WatchedStall* longest = watch.longest_stall(cause);
  if (cause == StallCause::other_io && longest != nullptr) {
    if (longest->evidence.discarding >= longest->duration / 2)
      return "run fstrim at a quiet hour, and mount without `discard`";
    if (is_servers_own(longest->evidence.processes)) return kAskTheServer;
  }
  return std::string(kStallCures.at(static_cast<std::size_t>(cause)));
}

// Null unless the disk was slow for much of the time, whether or not that made stalls.
std::optional<std::string> steady_slowness(const WatchResult& watch) {
  // More than any published disk takes.
  constexpr Micros kSlowCommit = 20ms;
  if (watch.device && watch.device->strained)
    return fmt::format("for {} the disk was {}", format_duration(*watch.device->strained),
                       watch.device->summary);
  // A short watch of a slow disk has too few commits for a median.
  const Latency& latency = watch.latency;
  const bool even = latency.count > 1U && latency.mean && latency.max < 2 * *latency.mean;
  if (const auto usual = latency.p50 ? latency.p50
                         : even      ? latency.mean
                                     : std::nullopt;
      usual > kSlowCommit)
    return "the disk is slow all the time: a commit takes " + format_duration(*usual);
  return std::nullopt;
}

std::pair<DiskHealth, std::string> health_of(const WatchResult& watch, Seconds time) {
  std::uint64_t stalls = 0;
  for (const StallTotal& total : watch.totals)
    stalls += counts_against_disk(total.cause) ? total.count : 0;
  if (watch.blocked)
    return {DiskHealth::stalls,
            "No: a request is still waiting, after " + format_duration(*watch.blocked)};
  if (const auto slowness = steady_slowness(watch)) return {DiskHealth::slow, "No: " + *slowness};
  const std::string over =
      fmt::format("over {} in {}", format_duration(watch.threshold), format_duration(time));
  if (stalls > 0)
    return {DiskHealth::stalls,
            fmt::format("No: {} {} {}{}", stalls, stalls == 1 ? "stall" : "stalls", over,
                        watch.period ? ", every " + format_duration(*watch.period) : "")};
  if (!watch.longest_wait)
    return {DiskHealth::unknown, "Cannot tell: no I/O could be timed in " + format_duration(time)};
  return {DiskHealth::healthy, "Yes: no wait for the disk was " + over};
}

}  // namespace

void explain(WatchedStall& stall) {
  std::tie(stall.cause, stall.explanation) = blame_for(stall.evidence, stall.duration);
}

void judge_watch(Report& report) {
  if (if_ok(report.probes.watch) == nullptr) return;
  WatchResult& watch = *report.probes.watch;
  if (watch.device && !watch.device->windows.empty())
    judge_device(*watch.device, report.target.io_limits);
  std::tie(watch.health, watch.answer) = health_of(watch, report.run ? report.run->duration : 0s);
}

void add_watch_findings(const Report& report, Findings& findings) {
  const WatchResult* watch = if_ok(report.probes.watch);
  if (watch == nullptr) return;
  if (const auto slowness = steady_slowness(*watch)) {
    const bool loaded =
        watch->device && watch->device->strained && watch->device->state != DeviceState::slow;
    findings.push_back(raised("slow_disk", *slowness,
                              !loaded ? cure_for(StallCause::device, *watch)
                              : is_servers_own(watch->device->processes)
                                  ? kAskTheServer
                                  : "take load off the disk, or raise its limits"));
  }
  for (const StallTotal& total : watch->totals) {
    if (total.cause == StallCause::paused) continue;  // The `paused` finding reports these.
    std::string cure = cure_for(total.cause, *watch);
    if (watch->period && &total == watch->totals.data())
      cure = fmt::format("look for a checkpoint or a timed job every {}; {}",
                         format_duration(*watch->period), cure);
    findings.push_back(raised("commit_stall",
                              fmt::format("{} {} (cause: {}), lasting {} in total", total.count,
                                          total.count == 1 ? "stall" : "stalls", name(total.cause),
                                          format_duration(total.duration)),
                              cure));
  }
}

}  // namespace walprobe::advice
