#include "reports/advice/diagnosis/wait_tally.hpp"

#include <algorithm>
#include <set>

#include "reports/advice/diagnosis/wait_events.hpp"

namespace walprobe::advice {
namespace {

using Role = Backend::Role;

WaitKind wait_of(const Backend& backend) {
  return kind_of_wait(backend.wait_type, backend.wait).value_or(WaitKind::opaque);
}

bool is_counted_as_session(const Backend& backend) {
  return backend.role == Role::session || backend.role == Role::subscriber;
}
bool applies_wal(const Backend& backend) {
  return backend.role == Role::replayer || backend.role == Role::subscriber;
}

}  // namespace

double sum_of(const ByCause& counts) {
  double sum = 0;
  for (const auto& [group, count] : counts) sum += count;
  return sum;
}

double disks_part_of(const ByCause& counts) {
  double sum = 0;
  for (const auto& [group, count] : counts) sum += is_of_disk(group) ? count : 0;
  return sum;
}

// What others may be queued behind.
struct WaitTally::IoUnderWay {
  bool wal = false;
  bool writes = false;
  bool reads = false;
  bool wal_for_job = false;  // Its buffers are full, and it holds an insertion lock meanwhile.
};

// Null for a process that is resting, not waiting.
std::optional<Cause> WaitTally::group_of(const Backend& backend, IoUnderWay io) {
  switch (wait_of(backend)) {
    case WaitKind::wal_io:
      return Cause::wal_sync;
    case WaitKind::read:
      return Cause::reads;
    case WaitKind::write:
      return Cause::page_writes;
    case WaitKind::temp_file:
      return Cause::temp_files;
    // Those queued behind a writer wait for the disk, unless the writer is only short of a CPU.
    case WaitKind::wal_queue:
      return io.wal ? Cause::wal_sync : Cause::cpu;
    case WaitKind::wal_insert:
      return io.wal && io.wal_for_job ? Cause::wal_sync : Cause::contention;
    case WaitKind::extend_queue:
      return io.writes ? Cause::page_writes : Cause::locks;
    case WaitKind::page_lock:
      return io.writes || io.reads ? Cause::unknown : Cause::contention;
    case WaitKind::lock:
      return Cause::locks;
    case WaitKind::contention:
      return Cause::contention;
    case WaitKind::standby:
      return Cause::replication;
    case WaitKind::delay:
      return Cause::delay;
    case WaitKind::cpu:
      return Cause::cpu;
    // A replica's client is its primary.
    case WaitKind::client:
      return applies_wal(backend) || backend.role == Role::receiver ? std::nullopt
                                                                    : std::optional(Cause::client);
    case WaitKind::resting:
      return std::nullopt;
    case WaitKind::opaque:
      break;
  }
  return Cause::unknown;
}

void WaitTally::add_jobs(const ServerActivity& activity, IoUnderWay io) {
  std::map<std::uint64_t, std::uint64_t> bytes;
  std::set<Job> at_work;
  for (const Backend& backend : activity.backends) {
    if (!backend.job) continue;
    JobSeen& job = jobs[*backend.job];
    if (backend.bytes_moved) {
      const std::uint64_t now = bytes[backend.pid] = *backend.bytes_moved;
      const std::uint64_t before = bytes_.try_emplace(backend.pid, now).first->second;
      job.bytes = job.bytes.value_or(0) + static_cast<double>(now - std::min(before, now));
    }
    const Cause group = group_of(backend, io).value_or(Cause::none);
    // Up to version 13 the checkpointer's naps have no name.
    const bool works = is_of_disk(group) || (group == Cause::cpu && backend.job != Job::checkpoint);
    if (works || job.pid == 0) job.pid = backend.pid;
    if (works && at_work.insert(*backend.job).second) ++job.at_work;
  }
  bytes_ = std::move(bytes);
}

void WaitTally::add_process(const Backend& backend, Cause group) {
  constexpr std::size_t kMostEvents = 100;  // Extensions may name any number.
  if (backend.role == Role::background || backend.role == Role::hidden) return;
  if (backend.role == Role::receiver) ++receiver[group];
  if (applies_wal(backend)) ++replayers[group];
  if (group == Cause::contention || group == Cause::unknown) {
    const std::string event = backend.wait_type + ":" + backend.wait;
    if (auto& named = events[group]; named.size() < kMostEvents || named.contains(event))
      ++named[event];
  }
  if (!is_counted_as_session(backend)) return;
  ++sessions[group];
  if (backend.job) ++in_jobs[group];
  if (backend.wait == "transactionid" || backend.wait == "tuple") ++row_locks;
}

void WaitTally::follow_reading(const ServerActivity& activity) {
  std::map<std::uint64_t, OpenTransaction> still_open;
  for (const Backend& backend : activity.backends) {
    if (!is_counted_as_session(backend)) continue;
    OpenTransaction& open = still_open[backend.pid] = {backend.transaction_began};
    if (const auto known = open_.find(backend.pid);
        known != open_.end() && open.began && known->second.began == open.began) {
      open = open_.extract(known).mapped();
    } else if (looks == 1 && open.began) {
      open.before_first_look = activity.time - *open.began;
    }
    const double reads = wait_of(backend) == WaitKind::read ? 1 : 0;
    ++open.looks;
    open.reading += reads;
    reading.seen += reads;
  }
  for (const auto& [pid, ended] : open_) {
    reading.ended += ended.reading;
    reading.earlier += ended.before_first_look * ended.reading / ended.looks;
  }
  reading.looks = looks;
  open_ = std::move(still_open);
}

void WaitTally::add(const ServerActivity& activity) {
  constexpr std::size_t kMostNaps = 1000;
  ++looks;
  IoUnderWay io;
  double queued_for_wal = 0;
  for (const Backend& backend : activity.backends) {
    const WaitKind wait = wait_of(backend);
    io.wal |= wait == WaitKind::wal_io;
    io.writes |= wait == WaitKind::write;
    io.reads |= wait == WaitKind::read;
    if (wait == WaitKind::temp_file && backend.transaction_began)
      longest_spill = std::max(longest_spill, activity.time - *backend.transaction_began);
    io.wal_for_job |= backend.job && (wait == WaitKind::wal_io || wait == WaitKind::wal_queue);
    queued_for_wal += is_counted_as_session(backend) && wait == WaitKind::wal_queue ? 1 : 0;
  }
  if (!io.wal && queued_for_wal > 0) {
    ++unserved_looks;
    unserved += queued_for_wal;
  }
  wal_looks += io.wal ? 1 : 0;
  if (activity.nap) naps.push_back(*activity.nap);
  if (naps.size() > kMostNaps) naps.erase(naps.begin());
  add_jobs(activity, io);
  follow_reading(activity);
  const double locked_before = count_of(sessions, Cause::locks);
  const double replaying_before = sum_of(replayers);
  Cause holder = Cause::client;  // Unless it is at work.
  for (const Backend& backend : activity.backends) {
    const auto group = group_of(backend, io);
    if (backend.pid == activity.lock_holder) holder = group.value_or(Cause::unknown);
    if (group) add_process(backend, *group);
  }
  replay_looks += sum_of(replayers) > replaying_before ? 1 : 0;
  most_hidden = std::max(most_hidden, static_cast<std::size_t>(std::ranges::count(
                                          activity.backends, Role::hidden, &Backend::role)));
  if (!activity.lock_holder) return;
  lock_holder = activity.lock_holder;
  behind_locks[holder] += count_of(sessions, Cause::locks) - locked_before;
}

}  // namespace walprobe::advice
