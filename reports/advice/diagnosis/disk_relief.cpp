#include "reports/advice/diagnosis/disk_relief.hpp"

#include <algorithm>

namespace walprobe::advice {

bool has_device_in(const ServerSeen& seen, DeviceState state) {
  return std::ranges::any_of(seen.devices,
                             [&](const ServerDevice& one) { return one.figures.state == state; });
}

const ServerDevice* strained_device(const ServerSeen& seen) {
  const auto found = std::ranges::find_if(
      seen.devices, [](const ServerDevice& one) { return one.figures.strained.has_value(); });
  return found == seen.devices.end() ? nullptr : &*found;
}

std::optional<Flood> flood_in(const ServerSeen& seen) {
  constexpr auto kJobWords =
      names("a COPY", "a VACUUM", "autovacuum", "an index build", "a backup", "a checkpoint");
  if (has_device_in(seen, DeviceState::slow)) return std::nullopt;
  double all_bytes = 0;
  double all_operations = 0;
  for (const ServerDevice& device : seen.devices) {
    all_bytes += device.figures.traffic.bytes_per_second;
    all_operations += device.figures.traffic.operations_per_second;
  }
  // A job's own count leaves out what the kernel is still writing for it, and from version 18 on
  // what I/O workers read for it. So it does not clear the job while the disk works in bulk.
  const bool in_bulk = all_bytes > 32 * kKiB * all_operations;
  std::optional<Flood> heaviest;
  std::optional<Flood> suspect;
  double most_at_work = seen.waits.looks / 3;
  const auto weigh = [&](Flood flood, double least_share) {
    flood.bytes_per_second = std::min(*flood.bytes_per_second, all_bytes);
    if (flood.bytes_per_second > least_share * all_bytes &&
        (!heaviest || flood.bytes_per_second > heaviest->bytes_per_second))
      heaviest = flood;
  };
  for (const auto& [kind, job] : seen.waits.jobs) {
    Flood flood{kind, std::string(kJobWords.at(static_cast<std::size_t>(kind))), job.pid};
    if (job.at_work > most_at_work && (!job.bytes || (in_bulk && kind != Job::checkpoint))) {
      most_at_work = job.at_work;
      suspect = flood;
    }
    if (job.bytes) {
      flood.bytes_per_second = *job.bytes / seen.time.count();
      // A checkpoint writes much of any server's bytes, and floods only when it stops pacing them.
      if (kind != Job::checkpoint || job.at_work > seen.waits.looks / 3) weigh(flood, 0.25);
    }
  }
  for (const ServerDevice& device : seen.devices) {
    for (const ProcessIo& process : device.figures.processes) {
      if (process.name != "postgres" && process.name != "postmaster")
        weigh({Job::program, process.name, process.pid, process.bytes_per_second}, 0.5);
    }
  }
  return heaviest ? heaviest : suspect;
}

std::optional<std::string> relief_for_disk(const ServerSeen& seen,
                                           const std::optional<Flood>& flood) {
  constexpr auto kJobSteps =
      names("slow the COPY down, or run it at a quiet hour",
            "slow the VACUUM down with vacuum_cost_delay = 2ms, or run it at a quiet hour",
            "lower autovacuum_vacuum_cost_limit, but do not turn autovacuum off",
            "build the index at a quiet hour", "throttle the backup, or take it from a standby",
            "run `walprobe diagnose --log FILE` to see whether max_wal_size forces checkpoints",
            "throttle that program, or move its work to another disk");
  if (flood) return std::string(kJobSteps.at(static_cast<std::size_t>(flood->kind)));
  if (has_device_in(seen, DeviceState::slow))
    return "the disk itself is slow: check its health, its limits and the kernel log";
  return std::nullopt;
}

}  // namespace walprobe::advice
