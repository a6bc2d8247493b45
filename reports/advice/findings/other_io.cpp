#include "reports/advice/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

constexpr double kRealShare = 0.1;

bool is_busy(const DiskTraffic& traffic) { return traffic.busy_share >= kRealShare; }

bool has_unexplained_bytes(const DeviceUse& use) {
  return use.unexplained_bytes_per_second > kRealShare * use.during.bytes_per_second;
}

// The disk's traffic in each of walprobe's pauses during which the disk stayed busy.
std::vector<DiskTraffic> busy_silences(const std::vector<DeviceUse>& uses) {
  std::vector<DiskTraffic> busy;
  if (!uses.empty() && is_busy(uses.front().before)) busy.push_back(uses.front().before);
  for (const DeviceUse& use : uses) {
    if (is_busy(use.after)) busy.push_back(use.after);
  }
  // A single busy pause may be only the file system cleaning up after walprobe.
  if (busy.size() < 2) busy.clear();
  return busy;
}

void keep_heaviest(const std::vector<ProcessIo>& more, std::vector<ProcessIo>& kept) {
  for (const ProcessIo& process : more) {
    const auto known = std::ranges::find(kept, process.name, &ProcessIo::name);
    if (known == kept.end()) {
      kept.push_back(process);
    } else if (process.bytes_per_second > known->bytes_per_second) {
      *known = process;
    }
  }
  std::ranges::sort(kept, std::greater{}, &ProcessIo::bytes_per_second);
  kept.resize(std::min<std::size_t>(kept.size(), 3));
}

std::string bytes_a_second(double bytes) {
  return format_size(static_cast<std::uint64_t>(bytes)) + "/s";
}

std::string describe_others(const RunRecord& run) {
  const OtherIo& others = *run.other_io;
  std::vector<std::string> parts;
  if (!run.rebuilding.empty())
    parts.push_back("RAID is rebuilding or being checked: " + join(run.rebuilding, ", "));
  if (others.busy_share) {
    parts.push_back(fmt::format("other programs kept this disk {:.0f}% busy, with {} IOPS and {}",
                                100 * *others.busy_share,
                                format_number(others.operations_per_second.value_or(0)),
                                bytes_a_second(others.bytes_per_second)));
  } else if (others.bytes_per_second > 0) {
    parts.push_back("other programs read or wrote at least " +
                    bytes_a_second(others.bytes_per_second) + " on this disk");
  }
  parts.push_back(others.processes.empty()
                      ? "no process visible to walprobe did much I/O"
                      : "the heaviest I/O, on any disk, was from " + describe(others.processes));
  return join(parts, "; ");
}

}  // namespace

std::optional<OtherIo> judge_other_io(const RunRecord& run) {
  const std::vector<DiskTraffic> busy = busy_silences(run.device_use);
  OtherIo others;
  for (const DiskTraffic& traffic : busy) {
    const auto count = static_cast<double>(busy.size());
    others.bytes_per_second += traffic.bytes_per_second / count;
    others.operations_per_second =
        others.operations_per_second.value_or(0) + traffic.operations_per_second / count;
    others.busy_share = others.busy_share.value_or(0) + traffic.busy_share / count;
  }
  for (const DeviceUse& use : run.device_use) {
    const bool heard = !busy.empty() && (is_busy(use.before) || is_busy(use.after));
    if (!heard && !has_unexplained_bytes(use) && run.rebuilding.empty()) continue;
    others.probes.push_back(use.probe);
    if (busy.empty())
      others.bytes_per_second = std::max(others.bytes_per_second, use.unexplained_bytes_per_second);
    keep_heaviest(use.processes, others.processes);
  }
  if (others.probes.empty() && run.rebuilding.empty()) return std::nullopt;
  return others;
}

Finding live_server_finding(const std::vector<std::string>& directories) {
  const bool hidden = std::ranges::all_of(
      directories, [](const std::string& directory) { return directory.starts_with("/proc/"); });
  return raised("live_server",
                (hidden ? "a running PostgreSQL server may use this disk: only root can follow "
                        : "a running PostgreSQL server uses this disk, in ") +
                    join(directories, " and ") +
                    ". A run slows that server down, and the server's I/O distorts the figures",
                "to check a live disk with almost no load, use `walprobe watch DIR`");
}

void add_other_io_findings(const Report& report, Findings& findings) {
  if (!report.run) return;
  const RunRecord& run = *report.run;
  if (!run.live_servers.empty()) findings.push_back(live_server_finding(run.live_servers));
  if (!run.other_io) return;
  if (report.probes.watch) {
    findings.push_back(raised("other_io", describe_others(run),
                              "none needed: a disk in production is meant to be in use"));
    findings.back().severity = Severity::info;
    return;
  }
  // The cures for a slow disk are not the cures for a busy one.
  const std::string cure =
      "run again when the disk is quiet; `walprobe watch DIR` shows what is delaying commits";
  for (Finding& finding : findings) {
    if (finding.code == "cannot_keep_up" || finding.code == "commit_stall" ||
        finding.code == "slowdown")
      finding.hint = "run again when no other program is using the disk; see the finding other_io";
  }
  findings.insert(findings.begin(), raised("other_io", describe_others(run), cure));
}

}  // namespace walprobe::advice
