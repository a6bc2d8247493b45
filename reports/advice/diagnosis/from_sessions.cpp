#include "reports/advice/diagnosis/from_sessions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/diagnosis/disk_relief.hpp"
#include "reports/advice/diagnosis/time_spent.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

constexpr double kPage = kPageBytes;

// Before version 19 the commit that sleeps for commit_delay shows no wait, and holds the WAL's
// lock. So it and its queue look like commits that are short of a CPU.
ByCause with_commit_delay(const ServerSeen& seen, const ServerRates& rates) {
  const WaitTally& tally = seen.waits;
  ByCause sightings = tally.sessions;
  if (tally.unserved_looks == 0 || seen.commit_delay == 0us) return sightings;
  const double looks_asleep = rates.wal_flushes * Seconds(seen.commit_delay).count() * tally.looks;
  const double delayed = std::min(looks_asleep / tally.unserved_looks, 1.0) *
                         std::min(tally.unserved + tally.unserved_looks, sightings[Cause::cpu]);
  sightings[Cause::cpu] -= delayed;
  sightings[Cause::delay] += delayed;
  return sightings;
}

// The mean time for which a process that wakes has to wait for a CPU. A coarse timer lengthens all
// naps alike, while busy processors lengthen some by much. One long pause is not to decide it.
Seconds wait_for_cpu(std::vector<Seconds> naps) {
  constexpr Seconds kLongest = 20ms;
  if (naps.empty()) return {};
  std::ranges::sort(naps);
  const Seconds usual = naps[naps.size() / 2];
  Seconds excess{};
  for (const Seconds nap : naps) excess += std::min(nap - usual, kLongest);
  return std::max<Seconds>(excess / naps.size(), 0s);
}

// A flush wakes its process twice, after the write and after the sync. It shows as a wait for the
// disk until that process has a CPU again, and the whole queue waits with it.
void move_waits_for_cpu(const ServerSeen& seen, const ServerRates& rates, ByCause& sightings) {
  const WaitTally& tally = seen.waits;
  if (tally.wal_looks == 0 || strained_device(seen) != nullptr ||
      !sightings.contains(Cause::wal_sync))
    return;
  const double looks_without_cpu =
      rates.wal_flushes * 2 * wait_for_cpu(tally.naps).count() * tally.looks;
  const double moved =
      sightings[Cause::wal_sync] * std::min(looks_without_cpu / tally.wal_looks, 1.0);
  sightings[Cause::wal_sync] -= moved;
  sightings[Cause::cpu] += moved;
}

TimeSpent sessions_time(const ServerSeen& seen, const ServerRates& rates) {
  ByCause sightings = with_commit_delay(seen, rates);
  move_waits_for_cpu(seen, rates, sightings);
  // A temporary file is written and then read back.
  return time_spent(sightings,
                    {{Cause::reads, rates.reads.value_or(0)},
                     {Cause::page_writes, std::max(rates.allocations, rates.backend_writes)},
                     {Cause::temp_files, 2 * rates.temp_bytes / kPage}},
                    seen);
}

void add_cache_findings(const ServerSeen& seen, const ServerRates& rates, const TimeSpent& time,
                        std::vector<Finding>& findings) {
  if (time.cached_reads > 0.05 * time.total())
    findings.push_back(raised(
        "cached_reads",
        fmt::format("{} of the time is reads from the kernel's cache, counted as CPU",
                    as_percent(time.cached_reads / time.total())),
        seen.has_all_devices
            ? ""
            : "run this on the server's host to confirm that none of them reached the disk"));
  if (!seen.has_all_devices && !rates.reads && time.share_of(Cause::reads) > 0.2)
    findings.push_back(
        raised("reads_may_be_cached",
               "the read rate is unknown: reads are counted when a query ends, and too few ended",
               "sample for longer with --time, or run this on the server's host"));
}

void add_pace(WaitShare& wait, const TimeSpent& time, const WaitTally& tally,
              const ServerRates& rates) {
  const bool of_commits = wait.group == Cause::wal_sync || wait.group == Cause::replication;
  const double rate = of_commits                   ? rates.write_commits
                      : wait.group == Cause::reads ? rates.reads.value_or(0)
                                                   : 0;
  // A job's commits are few.
  const double waiters = time.by_cause.at(wait.group) -
                         (of_commits ? count_of(tally.in_jobs, wait.group) / tally.looks : 0);
  if (rate <= 0 || waiters * tally.looks < kFewestSightings) return;
  wait.per_second = rate;
  wait.each = Seconds(waiters / rate);
  wait.slow = wait.each > (of_commits ? kSlowCommitWait : kSlowRequest);
  if (of_commits) return;
  wait.bytes_per_second = rate * kPage;
  wait.flat = rates.reads_flat;
}

bool has_slow_wait(const Diagnosis& diagnosis, bool only_disk) {
  return std::ranges::any_of(diagnosis.waits, [&](const WaitShare& wait) {
    return wait.slow == true && wait.share >= 0.05 && (!only_disk || is_of_disk(wait.group));
  });
}

// Every server's time goes somewhere. It is no problem while nothing keeps even one session waiting
// all the time, and transactions are quick. A few sightings more might have been seen by chance.
bool is_healthy(const TimeSpent& time, const ServerSeen& seen, const ServerRates& rates,
                const Diagnosis& diagnosis) {
  constexpr double kSightingsByChance = 3;
  const Cause most = diagnosis.waits.empty() ? Cause::none : diagnosis.waits.front().group;
  // Commits wait for the WAL together, so that it may be idle for most of the time all the same.
  const double waiting = most == Cause::wal_sync ? seen.waits.wal_looks / seen.waits.looks : 1;
  return std::min(waiting, count_of(time.by_cause, most)) < kAlwaysAtWork &&
         !has_slow_wait(diagnosis, false) &&
         Seconds(std::max(time.total(), kSightingsByChance / seen.waits.looks)) <=
             kSlowCommitWait * rates.transactions;
}

// A lock is held through its holder's commit. Where the disk is slow, it is to blame for the queue.
Cause largest_cause(TimeSpent time, const ServerSeen& seen, const Diagnosis& diagnosis) {
  for (const WaitShare& wait : diagnosis.waits) {
    const bool slow_disk = is_of_disk(wait.group) && has_device_in(seen, DeviceState::at_cap);
    if (wait.slow != true && !slow_disk) continue;
    const double queued = count_of(seen.waits.behind_locks, wait.group) / seen.waits.looks;
    time.by_cause[wait.group] += queued;
    time.by_cause[Cause::locks] -= queued;
  }
  return time.largest();
}

std::string step_for_temp_files(const ServerSeen& seen) {
  return "raise work_mem, now " + seen.work_mem + ", for the queries that log_temp_files shows";
}

// A scan of a large table goes through a ring of its own, and takes no new buffers.
bool reads_are_scans(const ServerSeen& seen, const ServerRates& rates) {
  if (rates.reads) return *rates.reads > 4 * rates.allocations;
  if (seen.devices.empty()) return rates.allocations < 100;
  double requests = 0;
  double bytes = 0;
  for (const ServerDevice& device : seen.devices) {
    requests += device.figures.reads.value_or(Requests{}).per_second;
    bytes += device.figures.reads.value_or(Requests{}).bytes_per_second;
  }
  return bytes > 64 * kKiB * requests;
}

// A reader that waits for one request after another has a steady rate too, which no higher cap
// would raise.
std::string step_for_reads(const ServerSeen& seen, const ServerRates& rates) {
  const bool scans = reads_are_scans(seen, rates);
  if (strained_device(seen) != nullptr)
    return scans ? "buy more throughput, or scan less: the disk's MiB/s limits the scans"
                 : "add memory or IOPS, or an index for the query that reads most";
  return scans ? "scan less, or add memory; buy throughput only if the volume is at its cap"
               : "add memory, or an index; buy IOPS only if the volume is at its cap";
}

std::string step_for(const ServerSeen& seen, const ServerRates& rates, const Diagnosis& diagnosis) {
  const std::optional<std::uint64_t> holder = seen.waits.lock_holder;
  switch (diagnosis.cause) {
    case Cause::wal_sync:
      return !has_slow_wait(diagnosis, true) && strained_device(seen) == nullptr
                 ? "put more work in each transaction: each sync is already quick"
             : seen.devices.empty()
                 ? "run this on the server's host to see whether the volume is at its cap"
                 : "give the WAL a disk of its own, or raise this one's limits";
    case Cause::reads:
      return step_for_reads(seen, rates);
    case Cause::page_writes:
      return "raise the disk's limits, or look for bulk writes";
    case Cause::temp_files:
      return step_for_temp_files(seen);
    case Cause::locks:
      return "shorten the transactions that hold the locks" +
             (holder ? fmt::format(", such as the one in pid {}", *holder) : "");
    case Cause::contention:
      return "run fewer sessions at once, and look those waits up in PostgreSQL's manual";
    case Cause::replication:
      return "run this on the standby, and look at the network to it in pg_stat_replication";
    case Cause::delay:
      return fmt::format("lower commit_delay, now {:.0f}", seen.commit_delay.count());
    case Cause::cpu:
      return "find the most expensive queries, for example with pg_stat_statements";
    case Cause::client:
      return "check the application and its network: open transactions wait for the client";
    default:
      return "look those waits up in the manual of PostgreSQL, or of its extension";
  }
}

void name_cause(const ServerSeen& seen, const ServerRates& rates, const TimeSpent& time,
                Diagnosis& diagnosis) {
  const Cause cause = diagnosis.cause = largest_cause(time, seen, diagnosis);
  const double saved = *diagnosis.most_saved_share;
  const std::string what = words_for(cause, seen.waits);
  const std::string share = as_percent(time.share_of(cause));
  diagnosis.is_disk = ruling_on(time, cause, saved);
  if (diagnosis.is_disk == IsDisk::no) {
    diagnosis.answer = fmt::format("No: {} of the sessions' time goes to {}", share, what);
  } else if (diagnosis.is_disk != IsDisk::unknown) {
    diagnosis.answer =
        is_of_disk(cause)
            ? fmt::format("{}: sessions wait for the disk {} of the time, mostly for {}",
                          diagnosis.is_disk == IsDisk::yes ? "Yes" : "Partly", as_percent(saved),
                          what)
            : fmt::format("Partly: {} of the time goes to {}, and {} to the disk", share, what,
                          as_percent(saved));
  } else if (time.doubtful > count_of(time.by_cause, Cause::unknown)) {
    diagnosis.answer =
        fmt::format("Cannot tell: {} of the time is I/O, {}", as_percent(saved),
                    seen.has_all_devices ? "but the disk itself shows little activity"
                                         : "but a cache may have served it");
    diagnosis.next.emplace_back(
        seen.has_all_devices
            ? "look for a frozen file system, a snapshot or a limit above the disk"
            : "run this on the server's host, or see whether its CPUs are all busy");
  } else {
    diagnosis.answer = fmt::format("Cannot tell: {} of the time goes to {}",
                                   as_percent(time.share_of(Cause::unknown)),
                                   words_for(Cause::unknown, seen.waits));
  }
  std::optional<std::string> relief;
  if (is_of_disk(cause)) {
    diagnosis.flood = flood_in(seen);
    if (cause != Cause::temp_files || diagnosis.flood)
      relief = relief_for_disk(seen, diagnosis.flood);
  }
  diagnosis.next.push_back(relief.value_or(step_for(seen, rates, diagnosis)));
  if (rates.temp_bytes >= kNotableTempBytes && (cause != Cause::temp_files || relief))
    diagnosis.next.push_back(step_for_temp_files(seen));
}

}  // namespace

void judge_sessions(const ServerSeen& seen, const ServerRates& rates, Diagnosis& diagnosis) {
  const WaitTally& tally = seen.waits;
  const TimeSpent time = sessions_time(seen, rates);
  const bool idle = time.total() * tally.looks < std::min(kFewestSightings, tally.looks / 4);
  if (!idle) {
    add_cache_findings(seen, rates, time, diagnosis.findings);
    diagnosis.waits = shares_of(time, tally);
    for (WaitShare& wait : diagnosis.waits) add_pace(wait, time, tally, rates);
    diagnosis.disk_share = disks_part_of(time.by_cause) / time.total();
    diagnosis.most_saved_share =
        *diagnosis.disk_share + disks_part_of(tally.behind_locks) / tally.looks / time.total();
  }
  const bool healthy = is_healthy(time, seen, rates, diagnosis);
  if (!idle && !healthy) return name_cause(seen, rates, time, diagnosis);
  diagnosis.is_disk = healthy ? IsDisk::no : IsDisk::unknown;
  diagnosis.cause = Cause::none;
  diagnosis.answer = healthy ? "No: transactions are quick, and nothing slows the server down"
                             : "Cannot tell: the server had almost nothing to do";
  diagnosis.next.emplace_back(
      "run this while the server is slow, or read its log with `walprobe diagnose --log FILE`");
}

}  // namespace walprobe::advice
