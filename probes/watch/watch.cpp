#include "probes/watch/watch.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <utility>

#include "checkpoint/session.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::probes {
namespace {

// Each commit rewrites a page, so this comes to 32 kB a second.
constexpr Nanos kUsualInterval = 250ms;
constexpr Nanos kPassiveInterval = 50ms;

}  // namespace

Watch::Watch(const device::System& system, const Target& target, os::Clock& clock, Micros threshold,
             Explain explain)
    : clock_(clock),
      threshold_(threshold),
      explain_(std::move(explain)),
      started_(clock.now()),
      sampler_(system, target, clock) {}

Watch::Moment Watch::moment() {
  const std::lock_guard lock(mutex_);
  return sampler_.moment();
}

// On a slow disk our commits are spaced out, to use little of its time. If nothing else uses the
// disk, they stay frequent enough to catch any stall of half a second.
Nanos Watch::next_interval() {
  constexpr double kShareOfDisk = 0.012;
  const std::lock_guard lock(mutex_);
  const bool alone =
      sampler_.sees_device() && (!others_seen_at_ || clock_.now() - *others_seen_at_ > 10s);
  const Nanos interval = std::clamp<Nanos>(to_nanos(record_.usual_commit() / kShareOfDisk),
                                           kUsualInterval, alone ? 330ms : 2000ms);
  // Add jitter, so that commits never fall into step with a platter or a periodic stall.
  return to_nanos(interval * (0.9 + 0.2 * random_.fraction()));
}

Nanos Watch::rest_until(Nanos due) {
  constexpr Nanos kLookEvery = 100ms;
  const bool spaced_out = due - clock_.now() > 400ms;
  while (spaced_out && due - clock_.now() > kLookEvery) {
    clock_.wait_until(clock_.now() + kLookEvery);
    const std::lock_guard lock(mutex_);
    if (sampler_.look() > 0ns) return std::min(due, clock_.now());
  }
  clock_.wait_until(due);
  return due;
}

void Watch::note_stall(Nanos began, Nanos length, StallEvidence evidence) {
  WatchedStall stall{os::utc_timestamp(clock_.wall_time_at(began)), std::max(began - started_, 0ns),
                     length, std::move(evidence)};
  explain_(stall);
  const std::lock_guard lock(mutex_);
  record_.add_stall(std::move(stall));
}

Watch::Moment Watch::time_work(const Moment& rested, Nanos due, bool is_commit,
                               const std::function<void()>& work) {
  const Moment before = moment();
  std::unique_lock lock(mutex_);
  sampler_.forget_stuck();
  const Nanos began = *(waiting_since_ = clock_.now());
  lock.unlock();
  try {
    work();
  } catch (...) {
    lock.lock();
    waiting_since_.reset();
    throw;
  }
  const Nanos took = clock_.now() - began;
  lock.lock();
  waiting_since_.reset();
  const Moment after = sampler_.moment();

  const device::Activity others = sampler_.between(rested.disk, before.disk);
  between_commits_ += others;
  time_between_commits_ += before.at - rested.at;
  if (others.operations() > 4) others_seen_at_ = before.at;
  const bool was_running =
      after.paused == before.paused && after.waits.queued - before.waits.queued < threshold_ / 2;
  // A late start is part of a stall only where it is the larger part, and so is not the disk's.
  const Nanos late = began - due;
  const Nanos length = std::max(late > took ? late + took : took, after.paused - rested.paused);
  // Recycling a segment takes several syncs, and on a healthy platter as long as a short stall.
  const bool stalled = length >= (is_commit ? 1 : 4) * threshold_;
  commits_ += is_commit ? 1 : 0;
  if (was_running && is_commit) record_.add_commit(began - started_, took);
  if (was_running && !is_commit && stalled) record_.add_wait(began - started_, took);
  if (!stalled) return after;
  StallEvidence evidence = sampler_.evidence(rested, before, after, late);
  lock.unlock();
  note_stall(began + took - length, length, std::move(evidence));
  return after;
}

void Watch::commit_until(os::Directory& directory, Nanos end) {
  // Segments are small, so that creating them costs next to nothing.
  constexpr std::uint64_t kSegmentBytes = 64 * kKiB;
  wal::SegmentStore store(directory, {.segment_bytes = kSegmentBytes,
                                      .most_segments = 2,
                                      .when_full = wal::WhenFull::reuse_oldest});
  wal::Log log(store, clock_, {.ring = {.log_id = random_(), .pages = 4}});
  checkpoint::Session session(log, 0);
  Moment rested =
      time_work(moment(), clock_.now(), false, [&] { store.prepare(2 * kSegmentBytes); });
  for (Nanos due = clock_.now(); due < end;) {
    due = rest_until(due);
    rested = time_work(rested, due, true, [&] { session.commit({kWatchCommitBytes}); });
    if (wal::page_of(log.flushed()) > store.oldest_page() + kSegmentBytes / kPageBytes)
      rested = time_work(rested, clock_.now(), false,
                         [&] { store.release_before(wal::page_of(log.flushed())); });
    // Writes to an open file still succeed after it is removed, so check that the files are there.
    if (commits_ % 8 == 0)
      rested = time_work(rested, clock_.now(), false, [&] {
        if (directory.list().empty()) throw IoError(ENOENT, "readdir", directory.path());
      });
    const Nanos interval = next_interval();
    const std::lock_guard lock(mutex_);
    sampler_.keep_up();
    due = std::max(due + interval, clock_.now() + kUsualInterval / 2);
  }
  clock_.wait_until(end);
}

// A stall lasts for as long as the device finishes nothing, or only what has waited long.
std::optional<Nanos> Watch::follow_device(bool last_time) {
  const device::LeafActivity before = sampler_.counters();
  const Nanos stuck = sampler_.look();
  const Nanos now = clock_.now();
  const device::Activity done = sampler_.between(before, sampler_.counters());
  const auto mean = [](Nanos total, std::uint64_t count) {
    return total / std::max<Nanos::rep>(static_cast<Nanos::rep>(count), 1);
  };
  const Nanos each = std::max(mean(done.read_time, done.reads), mean(done.write_time, done.writes));
  if (done.reads + done.writes > 0) record_.add_wait(now - started_, each);
  if (stuck > 0ns) record_.add_wait(now - started_, stuck);
  const bool waiting = stuck > 0ns || each >= threshold_;
  if (waiting && !waiting_since_) waiting_since_ = std::max(now - std::max(stuck, each), started_);
  if (waiting) waited_until_ = now;
  return waiting && !last_time ? std::nullopt : std::exchange(waiting_since_, std::nullopt);
}

void Watch::listen_until(Nanos end) {
  std::unique_lock lock(mutex_);
  passive_ = true;
  // A request shows only once it has ended, so a wait may have begun many readings ago.
  constexpr std::size_t kMostReadings = 200;
  std::deque<Moment> calm{{clock_.now(), 0ns, sampler_.counters()}};
  while (clock_.now() < end) {
    lock.unlock();
    clock_.wait_until(std::min(clock_.now() + kPassiveInterval, end));
    lock.lock();
    if (const auto began = follow_device(clock_.now() >= end);
        began && waited_until_ - *began >= threshold_) {
      while (calm.size() > 1 && calm[1].at <= *began) calm.pop_front();
      StallEvidence evidence =
          sampler_.evidence(calm[0], calm[0], {clock_.now(), 0ns, sampler_.counters()}, 0ns);
      lock.unlock();
      note_stall(*began, waited_until_ - *began, std::move(evidence));
      lock.lock();
    }
    if (waiting_since_) continue;
    if (calm.size() == kMostReadings) calm.pop_front();
    calm.push_back({clock_.now(), 0ns, sampler_.counters()});
    sampler_.forget_stuck();
    sampler_.keep_up();
  }
}

std::optional<Nanos> Watch::look() {
  const std::lock_guard lock(mutex_);
  if (!waiting_since_) return std::nullopt;
  if (!passive_) sampler_.look();
  return clock_.now() - *waiting_since_;
}

WatchResult Watch::result() const {
  const std::lock_guard lock(mutex_);
  const Nanos now = clock_.now();
  const Micros interval = commits_ > 0 ? Micros(now - started_) / static_cast<double>(commits_)
                                       : Micros(kPassiveInterval);
  WatchResult result = record_.result(interval);
  result.passive = passive_;
  result.threshold = threshold_;
  if (commits_ > 0) result.interval = interval;
  if (waiting_since_ && now - *waiting_since_ >= threshold_) result.blocked = now - *waiting_since_;
  result.longest_wait = std::max(result.longest_wait, result.blocked);
  result.device = sampler_.device_figures();
  result.updated_at = os::utc_timestamp(clock_.wall_time_at(now));
  return result;
}

std::optional<DeviceUse> Watch::device_use() const {
  const std::lock_guard lock(mutex_);
  if (!sampler_.sees_device() || passive_) return std::nullopt;
  const DiskTraffic others = traffic_of(between_commits_, time_between_commits_);
  return DeviceUse{"watch", others,
                   others,  sampler_.device_figures()->traffic,
                   0,       sampler_.heaviest_processes()};
}

}  // namespace walprobe::probes
