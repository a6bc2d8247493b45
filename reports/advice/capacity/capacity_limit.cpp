#include "reports/advice/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A resource that is used beyond this share is named as the limit, whatever else is busy.
constexpr double kUsedUp = 0.85;
// Below this share there is no evidence that a resource is the limit.
constexpr double kInvolved = 0.5;

// A resource that may be what limits the capacity.
struct Suspect {
  LimitedBy limit = LimitedBy::unknown;
  double used = 0;  // The share of the resource that the step used.
  std::optional<double> per_second;
  WhichDisk disk = WhichDisk::wal;
  std::string explanation;
  std::string remedy;
};

struct DiskInStep {
  WhichDisk which;
  std::string name;
  const Target& target;
  DiskUse ceiling;
  double operations = 0;
  double bytes = 0;
  double flushes = 0;
  bool holds_pages = true;
};

std::vector<DiskInStep> disks_in(const Report& report, const CapacityStep& step) {
  const CapacityResult& result = *report.probes.capacity;
  const double operations = step.data.operations.value_or(0);
  const double bytes = step.data.bytes.value_or(0);
  DiskInStep wal{WhichDisk::wal,
                 "the WAL's disk",
                 report.target,
                 result.wal_ceiling,
                 step.wal.operations.value_or(0),
                 step.wal.bytes.value_or(0),
                 step.syncs_per_second};
  wal.holds_pages = !result.data_ceiling;
  if (result.data_ceiling && report.data_target)
    return {wal,
            {WhichDisk::data, "the data disk", *report.data_target, *result.data_ceiling,
             operations, bytes}};
  wal.name = "the disk";
  wal.operations += operations;
  wal.bytes += bytes;
  return {wal};
}

DiskUse reads_in(const CapacityResult& result, const CapacityStep& step) {
  return {step.reads_per_second, step.reads_per_second * result.workload.read_bytes};
}

// Adds each cgroup limit on the disk. The kernel counts a flush as a write against such a limit.
void add_cgroups(const DiskInStep& disk, const DiskUse& of_reads, std::vector<Suspect>& suspects) {
  for (const IoLimit& limit : disk.target.io_limits) {
    if (!limit.of_writes() && !disk.holds_pages) continue;
    const auto device = std::ranges::find(disk.target.devices, limit.device, &Device::name);
    const bool flushed = device != disk.target.devices.end() && device->gets_flushes();
    const double reads = !disk.holds_pages  ? 0
                         : limit.of_bytes() ? *of_reads.bytes
                                            : *of_reads.operations;
    const double all =
        limit.of_bytes() ? disk.bytes : disk.operations + (flushed ? disk.flushes : 0);
    const double used = (limit.of_writes() ? all - reads : reads) / limit.per_second;
    suspects.push_back({LimitedBy::cgroup_io, used, limit.per_second, disk.which,
                        fmt::format("a cgroup allows {} on {}", describe_cap(limit), limit.device),
                        "raise or remove that limit in " + limit.cgroup + ", for the server too"});
  }
}

void add_ceilings(const DiskInStep& disk, const CapacityStep& step, bool shared,
                  std::vector<Suspect>& suspects) {
  const std::string throttled = step.throttled_by.value_or("");
  const auto add = [&](LimitedBy limit, double asked, std::optional<double> ceiling,
                       const std::string& amount, const char* what) {
    // A measured ceiling near a cgroup's limit is caused by that limit, and is not blamed on the
    // disk.
    const bool declared = std::ranges::any_of(disk.target.io_limits, [&](const IoLimit& cap) {
      return cap.of_writes() && cap.of_bytes() == (limit == LimitedBy::bandwidth) &&
             ceiling > 0.75 * cap.per_second;
    });
    if (!(ceiling > 0) || declared) return;
    const bool is_reported = throttled.ends_with(name(limit));
    Suspect suspect{limit, std::max(asked / *ceiling, is_reported ? kUsedUp : 0), ceiling,
                    disk.which, disk.name + " allows " + amount};
    suspect.remedy = is_reported && throttled.starts_with("instance")
                         ? fmt::format(
                               "use a larger instance: the volume reports that the instance's "
                               "{} limit throttles it",
                               what)
                         : fmt::format("use a disk with more {}{}", what,
                                       shared ? ", or put the WAL on a separate disk" : "");
    suspects.push_back(std::move(suspect));
  };
  const DiskUse& most = disk.ceiling;
  add(LimitedBy::iops, disk.operations, most.operations,
      format_number(most.operations.value_or(0)) + " IOPS", "IOPS");
  add(LimitedBy::bandwidth, disk.bytes, most.bytes,
      format_size(static_cast<std::uint64_t>(most.bytes.value_or(0))) + "/s", "throughput");
}

// A commit waits for the sync in progress, and then for its own. Two syncs can use up the p99
// target. They also limit the rate, because each client commits once per two syncs.
Suspect sync_suspect(const CapacityResult& result, const CapacityStep& step) {
  const Micros sync = result.sync_time.value_or(0us);
  const double of_target = 2 * sync / result.target_p99;
  const double of_clients =
      step.offered_per_second * Seconds(2 * sync).count() / result.workload.clients;
  // Few disks sync much faster than this, so a faster disk is not advised below it.
  constexpr Micros kQuickSync = 500us;
  const std::string quicker =
      "put the WAL on a disk with a faster sync, such as an SSD with power-loss protection";
  if (of_target >= of_clients)
    return {.limit = LimitedBy::sync_latency,
            .used = of_target,
            .explanation = "slow syncs: a commit may have to wait for two of them",
            .remedy = quicker};
  const unsigned clients = result.workload.clients;
  return {.limit = LimitedBy::sync_latency,
          .used = of_clients,
          .explanation =
              fmt::format("sync time: each commit waits for a sync, so {} {} cannot commit faster",
                          clients, clients == 1 ? "client" : "clients"),
          .remedy = "use more connections, which share syncs" +
                    (sync > kQuickSync ? ", or " + quicker : "")};
}

// After each sleep the checkpointer writes a batch of pages at once, and the bgwriter does the same
// with evicted pages. Commits wait behind those batches.
Suspect checkpointer_suspect(const CapacityResult& result, const CapacityStep& step,
                             std::uint64_t batch_bytes) {
  if (result.workload.pool_pages && result.workload.hot_pages > result.workload.pool_pages)
    batch_bytes = std::max(batch_bytes, database::kBgwriterFlushAfterBytes);
  const double at_once =
      std::max(static_cast<double>(batch_bytes),
               step.data.bytes.value_or(0) * Seconds(database::kCheckpointerNap).count());
  const Seconds takes(at_once / result.wal_ceiling.bytes.value_or(HUGE_VAL));
  if (takes > kInvolved * result.target_p99)
    return {
        LimitedBy::bandwidth,
        1,
        result.wal_ceiling.bytes,
        WhichDisk::wal,
        fmt::format("the disk allows {} a second, so commits wait behind the checkpoint's writes",
                    format_size(static_cast<std::uint64_t>(*result.wal_ceiling.bytes))),
        "use a disk with more throughput, or put the WAL on a separate disk"};
  return {.limit = LimitedBy::sync_latency,
          .explanation = fmt::format("checkpoint writes: during them, a WAL sync takes up to {}",
                                     format_duration(step.longest_sync.value_or(0us))),
          .remedy = "put the WAL on a disk of its own; test that layout with --data-dir"};
}

std::optional<Suspect> burst_suspect(const CapacityResult& result, const CapacityStep& step) {
  if (step.met || !step.has_long_burst()) return std::nullopt;
  const Burst& burst = *step.burst;
  const DiskUse caps = result.data_ceiling.value_or(result.wal_ceiling);
  const bool by_operations = seconds_for({burst.operations}, caps) >
                             seconds_for({{}, static_cast<double>(burst.bytes)}, caps);
  return Suspect{by_operations ? LimitedBy::iops : LimitedBy::bandwidth,
                 1,
                 by_operations ? caps.operations : caps.bytes,
                 WhichDisk::data,
                 fmt::format("write bursts of {} keep the disk busy for {}",
                             format_size(burst.bytes), format_duration(burst.sync)),
                 by_operations
                     ? "raise shared_buffers or bgwriter_lru_maxpages, or use a disk with more IOPS"
                     : "lower vm.dirty_background_bytes, or use a disk with more throughput"};
}

std::optional<Suspect> new_segments_suspect(const CapacityResult& result,
                                            const CapacityStep& step) {
  if (step.met || !step.has_slow_segments() ||
      (step.burst && step.burst->sync > step.making_segments))
    return std::nullopt;
  return Suspect{
      LimitedBy::bandwidth,
      1,
      result.wal_ceiling.bytes,
      WhichDisk::wal,
      fmt::format("creating WAL segments blocks all commits for {:.1f}% of the time",
                  100 * (*step.making_segments / *step.duration)),
      "raise min_wal_size and make the WAL files in advance, or use a disk with more throughput"};
}

Suspect cpu_use_suspect(const CapacityResult& result, const CapacityStep& step) {
  return {.limit = LimitedBy::cpu,
          .used = processors_needed(result, step),
          .explanation = "the CPUs are used up before the disk is",
          .remedy = "use more or faster cores; a faster disk would gain nothing"};
}

Suspect cpu_wait_suspect(const CapacityStep& step) {
  return {.limit = LimitedBy::cpu,
          .explanation = fmt::format("commits waited {} for a CPU, so the disk may handle more",
                                     format_duration(*step.cpu_wait)),
          .remedy = "run again when the host is quiet, or on a VM with cores of its own"};
}

// A connection is busy with its transaction, whether or not that waits for the disk.
Suspect clients_suspect(const CapacityResult& result, const CapacityStep& step) {
  const DatabaseModel& model = result.workload;
  return {.limit = LimitedBy::clients,
          .used = step.offered_per_second * Seconds(model.client_time).count() / model.clients,
          .explanation = fmt::format(
              "too few connections ({}): each transaction takes {} even on the fastest disk",
              model.clients, format_duration(model.client_time)),
          .remedy = "use more connections; a faster disk would gain little"};
}

Suspect stalls_suspect(const Latency& latency) {
  return {.limit = LimitedBy::stalls,
          .explanation = fmt::format("the disk stalls: most commits take {}, and one waited {}",
                                     format_duration(latency.p50.value_or(0us)),
                                     format_duration(latency.max.value_or(0us))),
          .remedy = "look for other users of this disk, throttling, or a failing drive"};
}

Split split_of(const CapacityResult& result, const CapacityStep& step) {
  const auto of = [&](const DiskUse& use) {
    return (result.limited_by == LimitedBy::bandwidth ? use.bytes : use.operations).value_or(0);
  };
  const double wal = result.limiting_disk == WhichDisk::data ? 0 : of(step.wal);
  const double data = result.limiting_disk == WhichDisk::wal ? 0 : of(step.data);
  const double reads = std::min(of(reads_in(result, step)), data);
  const double all = std::max(wal + data, 1e-9);
  return {wal / all, (data - reads) / all, reads / all};
}

// If other programs were using the disk or the CPUs, the step's own use says little about the
// limit. Blame them in place of `found`, unless `found` is certain.
std::optional<Suspect> other_programs_suspect(const Report& report, const Suspect& found) {
  const CapacityResult& result = *report.probes.capacity;
  if (found.limit == LimitedBy::cgroup_io || found.limit == LimitedBy::cpu ||
      found.limit == LimitedBy::clients || !report.run)
    return std::nullopt;
  if (shared_disk(report, "capacity"))
    return Suspect{.limit = LimitedBy::other_io,
                   .disk = found.disk,
                   .explanation = "other programs were using the disk, so it may handle more",
                   .remedy = "run again when the disk is quiet"};
  const bool is_clearly_the_disk =
      found.per_second || 2 * result.sync_time.value_or(0us) > kUsedUp * result.target_p99;
  if (report.run->other_cpu.value_or(0) <= kBusyHost || is_clearly_the_disk) return std::nullopt;
  return Suspect{.limit = LimitedBy::cpu,
                 .explanation = fmt::format(
                     "other programs used {:.0f}% of the CPU time, so the disk may handle more",
                     100 * *report.run->other_cpu),
                 .remedy = "run again when the host is quiet"};
}

Suspect likeliest(const Report& report, const CapacityStep& step) {
  const CapacityResult& result = *report.probes.capacity;
  std::vector<Suspect> caps{{}};
  const std::vector<DiskInStep> disks = disks_in(report, step);
  for (const DiskInStep& disk : disks) {
    add_cgroups(disk, reads_in(result, step), caps);
    add_ceilings(disk, step, disks.size() == 1, caps);
  }
  Suspect cap = std::ranges::max(caps, {}, &Suspect::used);
  if (cap.used >= kUsedUp) return cap;
  Suspect processors = cpu_use_suspect(result, step);
  if (was_starved(result, step))
    return processors.used >= kBusyProcessors ? processors : cpu_wait_suspect(step);
  if (auto segments = new_segments_suspect(result, step)) return *segments;
  if (auto burst = burst_suspect(result, step)) return *burst;
  const bool missed_p99 = !step.met && step.checkpoint_in_time;
  if (missed_p99 && step.stalled > 0s && cap.used < kInvolved) return stalls_suspect(step.latency);
  if (processors.used >= kUsedUp) return processors;
  Suspect busiest =
      std::ranges::max({cap, sync_suspect(result, step), processors, clients_suspect(result, step)},
                       {}, &Suspect::used);
  // If syncs cost almost nothing, only the CPUs can be the limit, even if the search ended before
  // they were fully used.
  const bool disk_is_free = step.met && busiest.limit == LimitedBy::cpu &&
                            busiest.used > kInvolved / 2 &&
                            busiest.used > 3 * std::max(cap.used, sync_suspect(result, step).used);
  if (busiest.used >= kInvolved || disk_is_free) return busiest;
  if (missed_p99 && disks.size() == 1 && step.longest_sync > result.target_p99 / 2) {
    Suspect checkpointer = checkpointer_suspect(
        result, step, report.run ? report.run->settings.checkpoint_flush_after_bytes : 0);
    // Waits too short to be recorded as stalls are still reported as stalls if the checkpoint does
    // not explain them and even the lowest rate has them.
    const bool long_tail = step.latency.p99 > 4 * step.latency.p50.value_or(0us) &&
                           !result.commits_per_second && !result.out_of_time;
    return long_tail && !checkpointer.per_second ? stalls_suspect(step.latency) : checkpointer;
  }
  if (step.met)
    return {.explanation = "the test ran out of time or space before it reached the disk's limit",
            .remedy = "raise --time, --max-size or --max-write"};
  return {.disk = step.checkpoint_in_time ? WhichDisk::wal : WhichDisk::data,
          .explanation = step.checkpoint_in_time
                             ? "the p99 missed the target, for an unknown reason"
                             : "the checkpoint missed its deadline, for an unknown reason",
          .remedy = "run again with a longer --time, while nothing else uses the disk"};
}

}  // namespace

std::string describe_cap(const IoLimit& limit) {
  const char* what = limit.of_writes() ? "writes" : "reads";
  return limit.of_bytes()
             ? fmt::format("{} of {} a second",
                           format_size(static_cast<std::uint64_t>(limit.per_second)), what)
             : fmt::format("{} {} a second", format_number(limit.per_second), what);
}

void name_limit(Report& report) {
  const CapacityStep* step =
      if_ok(report.probes.capacity) != nullptr ? bounding_step(*report.probes.capacity) : nullptr;
  if (step == nullptr || report.probes.capacity->slowed) return;
  const Suspect alone = likeliest(report, *step);
  const Suspect found = other_programs_suspect(report, alone).value_or(alone);
  CapacityResult& result = *report.probes.capacity;
  result.limited_by = found.limit;
  result.limit_per_second = found.per_second;
  result.explanation = found.explanation;
  result.remedy = found.remedy;
  const bool is_a_disk = found.limit != LimitedBy::cpu && found.limit != LimitedBy::clients;
  if (result.data_ceiling && !result.at_least && is_a_disk) result.limiting_disk = found.disk;
  result.split = split_of(result, *step);
}

void add_limit_findings(const Report& report, Findings& findings) {
  std::vector<IoLimit> limits = report.target.io_limits;
  if (report.data_target)
    std::ranges::copy(report.data_target->io_limits, std::back_inserter(limits));
  for (const IoLimit& limit : limits) {
    const std::string message = fmt::format(
        "the cgroup {} allows {} on {}, so the figures may show that limit and not the disk",
        limit.cgroup, describe_cap(limit), limit.device);
    if (std::ranges::count(findings, message, &Finding::message) > 0) continue;
    findings.push_back(raised("io_limit", message,
                              "if the server will not run under this limit, measure outside it"));
  }
}

}  // namespace walprobe::advice
