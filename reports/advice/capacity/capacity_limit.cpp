#include "reports/advice/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A share of something that is used up beyond this is taken for the limit, whatever else is busy.
constexpr double kUsedUp = 0.85;
// Below this there is no evidence that it is the limit at all.
constexpr double kInvolved = 0.5;

struct Suspect {
  LimitedBy limit = LimitedBy::unknown;
  double used = 0;  // How much of it the step used.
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

// The kernel charges a flush as a write.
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
    // A ceiling that a cgroup explains is the cgroup's.
    const bool declared = std::ranges::any_of(disk.target.io_limits, [&](const IoLimit& cap) {
      return cap.of_writes() && cap.of_bytes() == (limit == LimitedBy::bandwidth) &&
             ceiling > 0.75 * cap.per_second;
    });
    if (!(ceiling > 0) || declared) return;
    const bool confessed = throttled.ends_with(name(limit));
    Suspect suspect{limit, std::max(asked / *ceiling, confessed ? kUsedUp : 0), ceiling, disk.which,
                    disk.name + " allows " + amount};
    suspect.remedy = confessed && throttled.starts_with("instance")
                         ? fmt::format(
                               "use a larger instance: the volume says that the instance's limit "
                               "on {} holds it back",
                               what)
                         : fmt::format("use a disk with more {}{}", what,
                                       shared ? ", or put the WAL on one of its own" : "");
    suspects.push_back(std::move(suspect));
  };
  const DiskUse& most = disk.ceiling;
  add(LimitedBy::iops, disk.operations, most.operations,
      format_number(most.operations.value_or(0)) + " IOPS", "IOPS");
  add(LimitedBy::bandwidth, disk.bytes, most.bytes,
      format_size(static_cast<std::uint64_t>(most.bytes.value_or(0))) + "/s", "throughput");
}

// A commit waits out the sync that is under way, and then its own. That can use up the target, or
// else the clients, each of which gets one commit for two syncs.
Suspect the_sync(const CapacityResult& result, const CapacityStep& step) {
  const Micros sync = result.sync_time.value_or(0us);
  const double of_target = 2 * sync / result.target_p99;
  const double of_clients =
      step.offered_per_second * Seconds(2 * sync).count() / result.workload.clients;
  // Few disks are much quicker than this, so there is nothing to buy.
  constexpr Micros kQuickSync = 500us;
  const std::string quicker =
      "put the WAL on a disk with a quicker sync, such as an SSD with power-loss protection";
  if (of_target >= of_clients)
    return {.limit = LimitedBy::sync_latency,
            .used = of_target,
            .explanation = "the time of a sync, since a commit may have to wait for two",
            .remedy = quicker};
  const unsigned clients = result.workload.clients;
  return {.limit = LimitedBy::sync_latency,
          .used = of_clients,
          .explanation = fmt::format("the time of a sync: {} {} can commit no faster", clients,
                                     clients == 1 ? "client" : "clients"),
          .remedy = "use more connections, which share syncs" +
                    (sync > kQuickSync ? ", or " + quicker : "")};
}

// The checkpointer writes a nap's pages at once, the bgwriter a batch of evicted ones, and commits
// wait behind them.
Suspect the_checkpointer(const CapacityResult& result, const CapacityStep& step,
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
        "use a disk with more throughput, or put the WAL on one of its own"};
  return {.limit = LimitedBy::sync_latency,
          .explanation = fmt::format("the checkpoint's writes, beside which a sync takes up to {}",
                                     format_duration(step.longest_sync.value_or(0us))),
          .remedy = "put the WAL on a disk of its own; --data-dir measures that layout"};
}

std::optional<Suspect> the_burst(const CapacityResult& result, const CapacityStep& step) {
  if (step.met || !step.has_long_burst()) return std::nullopt;
  const Burst& burst = *step.burst;
  const DiskUse caps = result.data_ceiling.value_or(result.wal_ceiling);
  const bool by_operations = seconds_for({burst.operations}, caps) >
                             seconds_for({{}, static_cast<double>(burst.bytes)}, caps);
  return Suspect{by_operations ? LimitedBy::iops : LimitedBy::bandwidth,
                 1,
                 by_operations ? caps.operations : caps.bytes,
                 WhichDisk::data,
                 fmt::format("bursts of {} take the disk {}", format_size(burst.bytes),
                             format_duration(burst.sync)),
                 by_operations
                     ? "raise shared_buffers or bgwriter_lru_maxpages, or use a disk with more IOPS"
                     : "lower vm.dirty_background_bytes, or use a disk with more throughput"};
}

std::optional<Suspect> the_new_segments(const CapacityResult& result, const CapacityStep& step) {
  if (step.met || !step.has_slow_segments() ||
      (step.burst && step.burst->sync > step.making_segments))
    return std::nullopt;
  return Suspect{LimitedBy::bandwidth,
                 1,
                 result.wal_ceiling.bytes,
                 WhichDisk::wal,
                 fmt::format("new WAL segments hold all commits up for {:.1f}% of the time",
                             100 * (*step.making_segments / *step.duration)),
                 "raise min_wal_size and fill pg_wal, or use a disk with more throughput"};
}

Suspect the_processors(const CapacityResult& result, const CapacityStep& step) {
  return {.limit = LimitedBy::cpu,
          .used = processors_needed(result, step),
          .explanation = "the CPUs are used up before the disk is",
          .remedy = "use more or faster cores; a faster disk would gain nothing"};
}

Suspect the_starving(const CapacityStep& step) {
  return {.limit = LimitedBy::cpu,
          .explanation = fmt::format("commits waited {} for a CPU, so the disk may hold more",
                                     format_duration(*step.cpu_wait)),
          .remedy = "run again when the host is quiet, or on a VM with cores of its own"};
}

// A connection is busy with its transaction, whether or not that waits for the disk.
Suspect the_clients(const CapacityResult& result, const CapacityStep& step) {
  const DatabaseModel& model = result.workload;
  return {.limit = LimitedBy::clients,
          .used = step.offered_per_second * Seconds(model.client_time).count() / model.clients,
          .explanation =
              fmt::format("{} {} no faster at {} a transaction, whatever the disk", model.clients,
                          model.clients == 1 ? "connection commits" : "connections commit",
                          format_duration(model.client_time)),
          .remedy = "use more connections; a faster disk would gain little"};
}

Suspect the_stalls(const Latency& latency) {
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
  const double wal = result.gave_way == WhichDisk::data ? 0 : of(step.wal);
  const double data = result.gave_way == WhichDisk::wal ? 0 : of(step.data);
  const double reads = std::min(of(reads_in(result, step)), data);
  const double all = std::max(wal + data, 1e-9);
  return {wal / all, (data - reads) / all, reads / all};
}

// What a step used of the disk or the processors says little while others were using them too.
std::optional<Suspect> the_neighbours(const Report& report, const Suspect& found) {
  const CapacityResult& result = *report.probes.capacity;
  if (found.limit == LimitedBy::cgroup_io || found.limit == LimitedBy::cpu ||
      found.limit == LimitedBy::clients || !report.run)
    return std::nullopt;
  if (shared_disk(report, "capacity"))
    return Suspect{.limit = LimitedBy::other_io,
                   .disk = found.disk,
                   .explanation = "others were using the disk, so it may hold more",
                   .remedy = "run again when the disk is quiet"};
  const bool disk_is_plainly_it =
      found.per_second || 2 * result.sync_time.value_or(0us) > kUsedUp * result.target_p99;
  if (report.run->other_cpu.value_or(0) <= kBusyHost || disk_is_plainly_it) return std::nullopt;
  return Suspect{.limit = LimitedBy::cpu,
                 .explanation = fmt::format(
                     "other programs used {:.0f}% of the CPU time, so the disk may hold more",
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
  Suspect processors = the_processors(result, step);
  if (was_starved(result, step))
    return processors.used >= kBusyProcessors ? processors : the_starving(step);
  if (auto segments = the_new_segments(result, step)) return *segments;
  if (auto burst = the_burst(result, step)) return *burst;
  const bool missed_p99 = !step.met && step.checkpoint_in_time;
  if (missed_p99 && step.stalled > 0s && cap.used < kInvolved) return the_stalls(step.latency);
  if (processors.used >= kUsedUp) return processors;
  Suspect busiest = std::ranges::max(
      {cap, the_sync(result, step), processors, the_clients(result, step)}, {}, &Suspect::used);
  // Where syncs cost next to nothing, only the processors are left, however far the search got.
  const bool disk_is_free = step.met && busiest.limit == LimitedBy::cpu &&
                            busiest.used > kInvolved / 2 &&
                            busiest.used > 3 * std::max(cap.used, the_sync(result, step).used);
  if (busiest.used >= kInvolved || disk_is_free) return busiest;
  if (missed_p99 && disks.size() == 1 && step.longest_sync > result.target_p99 / 2) {
    Suspect checkpointer = the_checkpointer(
        result, step, report.run ? report.run->settings.checkpoint_flush_after_bytes : 0);
    // Shorter waits are stalls if nothing explains them, and even the lightest load has them.
    const bool long_tail = step.latency.p99 > 4 * step.latency.p50.value_or(0us) &&
                           !result.commits_per_second && !result.out_of_time;
    return long_tail && !checkpointer.per_second ? the_stalls(step.latency) : checkpointer;
  }
  if (step.met)
    return {.explanation = "the test ran out of time or space before it reached the disk's limit",
            .remedy = "raise --time, --max-size or --max-write"};
  return {.disk = step.checkpoint_in_time ? WhichDisk::wal : WhichDisk::data,
          .explanation = step.checkpoint_in_time
                             ? "the p99 missed the target, with no sign of why"
                             : "the checkpoint missed its deadline, with no sign of why",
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
  const Suspect found = the_neighbours(report, alone).value_or(alone);
  CapacityResult& result = *report.probes.capacity;
  result.limited_by = found.limit;
  result.limit_per_second = found.per_second;
  result.explanation = found.explanation;
  result.remedy = found.remedy;
  const bool is_a_disk = found.limit != LimitedBy::cpu && found.limit != LimitedBy::clients;
  if (result.data_ceiling && !result.at_least && is_a_disk) result.gave_way = found.disk;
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
