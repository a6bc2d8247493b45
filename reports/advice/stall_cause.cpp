#include "reports/advice/stall_cause.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/capacity_limit.hpp"
#include "reports/advice/other_io.hpp"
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
          "walprobe was not running: it was stopped or frozen, or its virtual machine was"};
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
  std::string text =
      fmt::format("the disk was busy with other I/O: {} IOPS and {}/s",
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
  if (stuck)
    return {StallCause::device, "the device had requests pending and completed none for " +
                                    format_duration(seen.stuck)};
  if (const IoLimit* limit = binding_limit(seen, busy))
    return {StallCause::cgroup_io,
            fmt::format("the cgroup {} allows {}", limit->cgroup, describe_cap(*limit))};
  if (busy && others) return the_others(seen);
  if (busy) return {StallCause::device, "the device was slow, and nobody else was using it"};
  return {StallCause::unknown,
          "the device was not busy, so the wait was higher up: in the file system, a snapshot or a "
          "limit that walprobe cannot see"};
}

// In the order of `StallCause`.
constexpr auto kStallCures =
    names("throttle the other I/O, or move it or the WAL to another disk",
          "raise or remove the cgroup's limit, for the server too",
          "raise the CPU quota, or take load off this host; the disk is not at fault",
          "look for snapshots, live migration or an overloaded host; the disk is not at fault",
          "check the kernel log (dmesg), the drive's health, and the volume's limits",
          "look in the kernel log (dmesg) and the server's log around the times of the stalls");

}  // namespace

void explain(WatchedStall& stall) {
  std::tie(stall.cause, stall.explanation) = blame_for(stall.evidence, stall.duration);
}

void add_watch_findings(const Report& report, Findings& findings) {
  const WatchResult* watch = if_ok(report.probes.watch);
  if (watch == nullptr) return;
  for (const StallTotal& total : watch->totals) {
    if (total.cause == StallCause::paused) continue;  // The `paused` finding reports these.
    std::string cure(kStallCures.at(static_cast<std::size_t>(total.cause)));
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
