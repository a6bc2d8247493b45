#include "reports/advice/diagnosis/from_replica.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/diagnosis/disk_relief.hpp"
#include "reports/advice/diagnosis/from_sessions.hpp"
#include "reports/advice/diagnosis/time_spent.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A replica that applies its WAL within this time keeps up.
constexpr Seconds kTolerableLag = 1s;

double known_end(const ServerBacklog& at) {
  return std::max({at.announced.value_or(0), at.flushed.value_or(0), at.replayed.value_or(0)});
}
double unflushed(const ServerBacklog& at) {
  return known_end(at) - std::max(at.flushed.value_or(0), at.replayed.value_or(0));
}
double unreplayed(const ServerBacklog& at) { return known_end(at) - at.replayed.value_or(0); }

double usual_bytes(const ServerSeen& seen, double (*bytes)(const ServerBacklog&)) {
  std::vector<double> all;
  all.reserve(seen.counters.size());
  for (const CountersRead& counters : seen.counters) all.push_back(bytes(counters.backlog));
  std::ranges::sort(all);
  return all[all.size() / 2];
}

// The last moment at which WAL that was known a second before had not been replayed, if that was
// often so. Positions are compared, because the primary's clock may differ from this one.
const ServerBacklog* last_seen_behind(const ServerSeen& seen) {
  const ServerBacklog* last = nullptr;
  const ServerBacklog* earlier = &seen.counters.front().backlog;
  unsigned compared = 0;
  unsigned behind = 0;
  for (const CountersRead& counters : seen.counters) {
    const ServerBacklog& now = counters.backlog;
    if (now.time - earlier->time < kTolerableLag || !now.replayed) continue;
    ++compared;
    if (*now.replayed < known_end(*earlier)) {
      ++behind;
      last = &now;
    }
    earlier = &now;
  }
  return 3 * behind >= compared ? last : nullptr;
}

bool replay_never_rests(const WaitTally& tally) {
  return tally.replay_looks >= kAlwaysAtWork * tally.looks;
}

ReplicaLag lag_of_standby(const ServerSeen& seen) {
  const ServerBacklog& last = seen.counters.back().backlog;
  const ServerBacklog* behind = last_seen_behind(seen);
  // A standby connects to its primary only when it has replayed all the WAL that it has.
  if (!last.announced && replay_never_rests(seen.waits))
    return {ReplicaStage::replay, last.last_commit_age,
            behind != nullptr ? std::optional(unreplayed(*behind)) : std::nullopt};
  if (behind == nullptr) return {};
  ReplicaLag lag{ReplicaStage::replay, behind->last_commit_age, unreplayed(*behind)};
  if (usual_bytes(seen, unreplayed) <= 2 * usual_bytes(seen, unflushed) && unflushed(*behind) > 0) {
    lag.held_by = 2 * sum_of(seen.waits.receiver) >= seen.waits.looks ? ReplicaStage::flushing
                                                                      : ReplicaStage::receiving;
    return lag;
  }
  // The WAL may end in part of a record, which waits for its rest however quick the standby is.
  return sum_of(seen.waits.replayers) >= std::min(kFewestSightings, seen.waits.looks / 4)
             ? lag
             : ReplicaLag{};
}

// A subscriber is not told where its publisher's WAL ends.
ReplicaLag lag_of_subscriber(const ServerSeen& seen) {
  const auto queued = seen.counters.back().backlog.changes_queued;
  return replay_never_rests(seen.waits) && queued >= kTolerableLag
             ? ReplicaLag{ReplicaStage::replay, queued}
             : ReplicaLag{};
}

std::string step_for_replay(Cause cause, bool is_standby, bool is_paused) {
  if (cause == Cause::reads)
    return is_standby
               ? "give the standby more memory or a faster disk: replay reads one page at a time"
               : "give the subscriber more memory, or an index on each table's replica identity";
  if (is_of_disk(cause)) return "raise this disk's limits to at least those of the primary's disk";
  if (cause == Cause::locks)
    return is_standby
               ? "end the standby's long queries; a lower max_standby_streaming_delay cancels them"
               : "end the transactions that hold locks on the replicated tables";
  if (cause == Cause::delay)
    return is_paused ? "if nobody needs the pause, run `SELECT pg_wal_replay_resume()` there"
                     : "if the delay is not intended, reset recovery_min_apply_delay";
  if (cause == Cause::cpu) return "use a faster CPU, or write less WAL: replay runs on one core";
  return "look those waits up in the manual of PostgreSQL, or of its extension";
}

std::string what_replay_waits_for(Cause cause, bool is_standby, bool is_paused,
                                  const WaitTally& tally) {
  if (cause == Cause::locks) return is_standby ? "a query on the standby" : "locks";
  if (cause == Cause::delay) return is_paused ? "someone to resume it" : "a configured delay";
  return words_for(cause, tally);
}

void blame_stage(const ServerSeen& seen, const ServerRates& rates, Diagnosis& diagnosis) {
  constexpr auto kAnswers = names("Yes", "Partly", "No", "Cannot tell");
  const bool is_standby = seen.counters.back().sample.standby;
  const bool is_paused = std::ranges::any_of(
      seen.counters, [](const CountersRead& read) { return read.backlog.replay_is_paused; });
  const bool flushing = diagnosis.replica->held_by == ReplicaStage::flushing;
  // Replay's pages are not counted as reads, but each takes a buffer, and may push another out.
  const TimeSpent time = time_spent(
      flushing ? seen.waits.receiver : seen.waits.replayers,
      {{Cause::reads, rates.allocations}, {Cause::page_writes, rates.allocations}}, seen);
  diagnosis.next.clear();
  if (diagnosis.replica->held_by == ReplicaStage::receiving) {
    diagnosis.is_disk = IsDisk::no;
    diagnosis.cause = Cause::replication;
    diagnosis.answer = "No: the standby lags because WAL is slow to arrive";
    diagnosis.next.emplace_back("look at the network, and run this on the primary");
    return;
  }
  diagnosis.waits = shares_of(time, seen.waits);
  diagnosis.most_saved_share = diagnosis.disk_share = disks_part_of(time.by_cause) / time.total();
  const Cause cause = diagnosis.cause = time.largest();
  diagnosis.is_disk = ruling_on(time, cause, *diagnosis.disk_share);
  // Before version 18 the receiver's writes show as no wait.
  if (flushing && diagnosis.is_disk == IsDisk::no) diagnosis.is_disk = IsDisk::unknown;
  diagnosis.answer =
      fmt::format("{}: the {} lags because {} waits for {}",
                  kAnswers.at(static_cast<std::size_t>(diagnosis.is_disk)),
                  is_standby ? "standby" : "subscriber", flushing ? "the WAL receiver" : "replay",
                  what_replay_waits_for(cause, is_standby, is_paused, seen.waits));
  diagnosis.flood = is_of_disk(cause) ? flood_in(seen) : std::nullopt;
  const auto relief = is_of_disk(cause) ? relief_for_disk(seen, diagnosis.flood) : std::nullopt;
  diagnosis.next.push_back(
      relief.value_or(step_for_replay(flushing ? Cause::wal_sync : cause, is_standby, is_paused)));
}

// For a standby that shows no lag, and whose sessions show nothing either.
void judge_keeping_up(const ServerSeen& seen, Diagnosis& diagnosis) {
  const ServerBacklog& first = seen.counters.front().backlog;
  const ServerBacklog& last = seen.counters.back().backlog;
  const double replayed = last.replayed.value_or(0) - first.replayed.value_or(0);
  if (!last.announced) {
    diagnosis.is_disk = IsDisk::unknown;
    diagnosis.answer = "Cannot tell: the standby is not streaming WAL, so it may be behind";
    diagnosis.next = {
        "if it should be streaming, check primary_conninfo, and look for FATAL in its log"};
    return;
  }
  if (replayed <= 0 && diagnosis.is_disk == IsDisk::unknown)
    diagnosis.answer =
        "Cannot tell: this standby replayed no WAL, and had almost nothing else to do";
  if (replayed <= 0 || last.time - first.time < kTolerableLag) return;
  // The bytes in a queue, over the rate at which they pass, are the time that each spends in it.
  const Seconds flush_wait = (last.time - first.time) * usual_bytes(seen, unflushed) / replayed;
  if (2 * disks_part_of(seen.waits.receiver) >= seen.waits.looks && flush_wait > kSlowCommitWait) {
    diagnosis.is_disk = IsDisk::partly;
    diagnosis.cause = Cause::wal_sync;
    diagnosis.answer = "Partly: the standby keeps up, but WAL waits " +
                       format_duration(flush_wait) + " to be synced";
    diagnosis.next = {
        "if this standby is synchronous, give it a faster disk: commits wait that long too"};
    return;
  }
  diagnosis.is_disk = IsDisk::no;
  diagnosis.answer = "No: the standby keeps up with its primary";
}

// Someone whose standby lags often asks the primary, where all looks well.
void point_to_lagging_replica(const ServerBacklog& last, Diagnosis& diagnosis) {
  if (last.replicas_lag < kTolerableLag) return;
  diagnosis.findings.push_back(
      raised("replica_lags",
             "a standby or subscriber of this server is " + format_duration(*last.replicas_lag) +
                 " behind",
             "run `walprobe diagnose` on the replica that lags; pg_stat_replication names it"));
  if (diagnosis.cause == Cause::none) diagnosis.next.clear();
  diagnosis.next.push_back(diagnosis.findings.back().hint);
}

}  // namespace

void judge_replica(const ServerSeen& seen, const ServerRates& rates, Diagnosis& diagnosis) {
  const ServerBacklog& last = seen.counters.back().backlog;
  point_to_lagging_replica(last, diagnosis);
  if (!last.replayed && !last.changes_queued) return;
  diagnosis.replica = last.replayed ? lag_of_standby(seen) : lag_of_subscriber(seen);
  if (diagnosis.replica->held_by == ReplicaStage::none) {
    if (last.replayed && diagnosis.cause == Cause::none) judge_keeping_up(seen, diagnosis);
    return;
  }
  Diagnosis of_lag = diagnosis;
  blame_stage(seen, rates, of_lag);
  const bool sessions_say_more =
      (diagnosis.is_disk <= IsDisk::partly && diagnosis.is_disk < of_lag.is_disk) ||
      (of_lag.cause == Cause::delay && diagnosis.cause != Cause::none);
  if (!sessions_say_more) diagnosis = std::move(of_lag);
}

}  // namespace walprobe::advice
