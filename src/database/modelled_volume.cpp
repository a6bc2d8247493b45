#include "database/modelled_volume.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>
#include <utility>

#include "database/script.hpp"
#include "database/volume_queue.hpp"

namespace walprobe::database {
namespace {

double operations_for(double bytes) { return std::ceil(bytes / kLargestOperationBytes); }

// How many requests one simulated event stands for. Batching keeps a busy database quick to
// simulate, and errs on the safe side because it makes arrivals burstier.
double batch_for(double per_second, double clients = HUGE_VAL) {
  constexpr double kUsualEventsPerSecond = 1500;
  constexpr double kMostEventsPerSecond = 5000;
  // Clients are batched too, and too few batches would queue differently from real clients. So
  // there are at least 16 batches of clients, or at least 4 at very high rates.
  const double most = std::clamp(per_second / kMostEventsPerSecond, clients / 16, clients / 4);
  return std::max(std::floor(std::min(per_second / kUsualEventsPerSecond, most)), 1.0);
}

// The batch size for queries' reads. Rare reads are split into fractions that arrive as often as
// the commits (up to 1,000 a second), or chance would decide how many are late.
double query_batch_for(const Cycle& cycle) {
  const double share = cycle.other_reads_per_second / std::min(cycle.commits_per_second, 1000.0);
  return share < 1 ? share : batch_for(cycle.other_reads_per_second);
}

// Counts the late requests of one kind, commits or reads, against the 1% that a p99 allows.
struct Lateness {
  double batch = 1;
  double allowed = 0;
  double late = 0;
};

// A late request is weighted by the time until the next arrival. The count of late requests then
// depends on how long the volume was slow, and not on how many happened to arrive in that time.
struct Arrival {
  Seconds due{};
  double weight = 1;  // 1 on average.
};

class Simulation {
 public:
  Simulation(const Storage& storage, const TestPeriod& period, Micros target)
      : period_(period),
        cycle_(period.cycle),
        storage_(storage),
        target_(target),
        now_(period.from),
        wal_(storage.wal, now_),
        separate_data_(storage.data.value_or(Volume{}), now_),
        data_(storage.data ? separate_data_ : wal_),
        commits_{batch_for(cycle_.commits_per_second, cycle_.clients),
                 0.01 * cycle_.commits_per_second * period.timed.count()},
        queries_{query_batch_for(cycle_),
                 0.01 * cycle_.other_reads_per_second * period.timed.count()},
        clients_(static_cast<std::size_t>(cycle_.clients / commits_.batch)),
        pacer_(cycle_, now_, period.until()) {
    for (std::size_t client = 0; client < clients_.size(); ++client) idle_.push_back(client);
    for (const Event event : {Event::arrival, Event::checkpointer, Event::bgwriter})
      at(now_, event);
    if (cycle_.other_reads_per_second > 0) at(now_, Event::query);
    const Work stream = cycle_.streamed(cycle_.total());
    if (stream.page_writes() + stream.new_pages + cycle_.wal_bytes(stream) > 0)
      at(now_, Event::stream);
    if (cycle_.wal_bytes(stream) > 0) at(now_, Event::wal_writer);
  }

  bool holds() {
    while (!events_.empty() && is_within_limits()) handle_next();
    return is_within_limits();
  }
  std::optional<Split> split_of_lateness() {
    while (!events_.empty() && now_ < 2 * period_.until()) handle_next();
    return wal_.blame();
  }

 private:
  enum class Event {
    arrival,
    step,
    delay_ends,
    flushed,
    query,
    checkpointer,
    bgwriter,
    wal_writer,
    stream,
    room
  };
  struct Scheduled {
    Seconds time;
    Event event;
    std::size_t client;
    bool operator<(const Scheduled& other) const { return time > other.time; }
  };
  struct Client {
    Arrival arrival;
    Transaction transaction;
  };
  struct Sync {
    std::size_t after;  // The sync can end once this many calls of `write_back` are admitted.
    Seconds deadline;
  };

  bool is_within_limits() const {
    return checkpoints_in_time_ && commits_.late <= commits_.allowed &&
           queries_.late <= queries_.allowed;
  }
  void at(Seconds time, Event event, std::size_t client = 0) {
    events_.push({time, event, client});
  }
  void schedule_again(Event event, Seconds after) {
    const bool sync_is_pending = period_.waits_for_sync && (!pacer_.is_done() || !syncs_.empty());
    if (sync_is_pending || now_ + after < until_) at(now_ + after, event);
  }
  Arrival arrive(Event event, Random& random, double per_second) {
    const double weight = random.exponential();
    schedule_again(event, Seconds(weight / per_second));
    return {now_, weight};
  }
  void count_if_late(Lateness& kind, const Arrival& arrival, Seconds done) {
    if (arrival.due < period_.from + period_.lead_in || done - arrival.due <= target_) return;
    kind.late += kind.batch * arrival.weight;
    wal_.take_blame();
  }
  Seconds read(double count) {
    return data_.admit(now_, Cause::reads, count, count * static_cast<double>(cycle_.read_bytes)) +
           storage_.latency;
  }

  void handle_next() {
    const Scheduled next = events_.top();
    events_.pop();
    now_ = next.time;
    switch (next.event) {
      case Event::arrival:
        waiting_.push_back(
            arrive(Event::arrival, arrivals_, cycle_.commits_per_second / commits_.batch));
        return begin_transactions();
      case Event::step:
        return step(next.client);
      case Event::delay_ends:
        return flush();
      case Event::flushed:
        return end_flush();
      case Event::query:
        return count_if_late(
            queries_, arrive(Event::query, reads_, cycle_.other_reads_per_second / queries_.batch),
            read(queries_.batch));
      case Event::checkpointer:
        return wake_checkpointer();
      case Event::bgwriter:
        schedule_again(Event::bgwriter, cycle_.bgwriter_delay);
        bgwriter_batch_.add(cycle_.at(now_).bgwriter, cycle_.bgwriter_delay.count());
        return hint_writeback(bgwriter_batch_, kBgwriterFlushAfterBytes);
      case Event::wal_writer:
        schedule_again(Event::wal_writer, kWalWriterNap);
        return lead_flush();
      case Event::stream:
        return run_stream();
      case Event::room:
        awaits_room_ = false;
        return feed();
    }
  }

  void begin_transactions() {
    while (!idle_.empty() && !waiting_.empty()) {
      const std::size_t client = idle_.front();
      clients_[client].arrival = waiting_.front();
      clients_[client].transaction = Transaction(cycle_, now_, draws_);
      idle_.pop_front();
      waiting_.pop_front();
      step(client);
    }
  }

  // Runs the client's transaction until it has to wait.
  void step(std::size_t client) {
    Client& own = clients_[client];
    while (true) {
      switch (own.transaction.next()) {
        case Transaction::Act::think:
          return at(now_ + cycle_.client_time, Event::step, client);
        case Transaction::Act::evict:
          backend_batch_.add(Writes::of(commits_.batch, cycle_.at(now_).backends.neighbours()));
          hint_writeback(backend_batch_, cycle_.backend_flush_after_bytes);
          break;
        case Transaction::Act::extend:
          leave_dirty(Writes::of(commits_.batch, kMostNeighbours));
          break;
        case Transaction::Act::read:
          return at(read(commits_.batch), Event::step, client);
        case Transaction::Act::commit:
          unflushed_bytes_ += commits_.batch * static_cast<double>(own.transaction.wal_bytes());
          committing_.push_back(client);
          return lead_flush();
      }
    }
  }

  void run_stream() {
    schedule_again(Event::stream, kStreamTick);
    Work work;
    work.add(cycle_.streamed(cycle_.at(now_)), Seconds(kStreamTick).count());
    unflushed_bytes_ += cycle_.wal_bytes(work);
    leave_dirty(Writes::of(work.new_pages, kMostNeighbours));
    stream_batch_.add(work.of_backends());
    hint_writeback(stream_batch_, cycle_.backend_flush_after_bytes);
  }

  void lead_flush() {
    if (std::exchange(flushing_, true)) return;
    const double active = commits_.batch * static_cast<double>(clients_.size() - idle_.size());
    if (cycle_.commit_delay > 0s && active > cycle_.commit_siblings)
      return at(now_ + cycle_.commit_delay, Event::delay_ends);
    flush();
  }

  // Only one flush runs at a time. It writes all unflushed WAL, and writes again the partly filled
  // page in which the previous flush ended.
  void flush() {
    // Creating a segment syncs the new file, and then syncs it under its old and its new name.
    constexpr double kSyncsForSegment = 3;
    if (segments_made_ < segments_.count && segments_.position_of(segments_made_) <= now_) {
      ++segments_made_;
      const auto bytes = static_cast<double>(segments_.bytes_each);
      return at(wal_.admit(now_ + kSyncsForSegment * storage_.latency, Cause::new_segments,
                           operations_for(bytes), bytes),
                Event::delay_ends);
    }
    const double bytes = std::exchange(unflushed_bytes_, 0) + kPageBytes;
    in_flush_.swap(committing_);
    at(wal_.admit(now_, Cause::wal, operations_for(bytes), bytes) + storage_.latency,
       Event::flushed);
  }

  void end_flush() {
    for (const std::size_t client : in_flush_) {
      count_if_late(commits_, clients_[client].arrival, now_);
      idle_.push_back(client);
    }
    in_flush_.clear();
    flushing_ = false;
    if (!committing_.empty()) lead_flush();
    begin_transactions();
  }

  // Takes the whole batches of `flush_after_bytes` out of `pages`, and sends them to the volume. If
  // the size is 0, hints are off and all the pages stay dirty in the kernel's cache.
  void hint_writeback(Writes& pages, std::uint64_t flush_after_bytes) {
    const double size = std::floor(static_cast<double>(flush_after_bytes) / kPageBytes);
    if (size == 0) return leave_dirty(std::exchange(pages, {}));
    if (pages.pages < size) return;
    const Writes whole = Writes::of(std::floor(pages.pages / size) * size, pages.neighbours());
    pages.add(whole, -1);
    write_back(Cause::hinted_pages, whole);
  }

  void leave_dirty(const Writes& pages) {
    dirty_.add(pages);
    if (storage_.dirty_limit_bytes &&
        dirty_.pages * kPageBytes >= static_cast<double>(*storage_.dirty_limit_bytes))
      write_back(Cause::bursts, std::exchange(dirty_, {}));
  }

  // The pages that backends have written but not yet hinted. Each backend collects its own batch,
  // which is half full on average.
  Writes unfinished_batches() const {
    const Writes all = cycle_.total().backends;
    const double half = static_cast<double>(cycle_.backend_flush_after_bytes) / kPageBytes / 2;
    return Writes::of(std::min(cycle_.clients * half, cycle_.share_in_transactions * all.pages),
                      all.neighbours());
  }

  void wake_checkpointer() {
    const Pacer::Turn turn = pacer_.wake_at(now_);
    if (!pacer_.is_done()) at(now_ + kCheckpointerNap, Event::checkpointer);
    checkpointer_batch_.add(turn.pages);
    hint_writeback(checkpointer_batch_, cycle_.flush_after_bytes);
    if (!turn.sync_by) return;
    for (Writes* rest : {&checkpointer_batch_, &bgwriter_batch_, &backend_batch_, &stream_batch_})
      dirty_.add(std::exchange(*rest, {}));
    dirty_.add(unfinished_batches());
    syncs_.push_back({written_back_ + 1, *turn.sync_by});
    write_back(Cause::bursts, std::exchange(dirty_, {}));
  }

  void write_back(Cause cause, const Writes& writes) {
    ++written_back_;
    data_.write_back(cause, writes);
    if (!awaits_room_) feed();
  }

  void feed() {
    const std::optional<Seconds> next = data_.feed(now_);
    awaits_room_ = next.has_value();
    if (next) at(*next, Event::room);
    while (!syncs_.empty()) {
      const bool is_admitted = written_back_ - data_.waiting() >= syncs_.front().after;
      checkpoints_in_time_ &=
          (is_admitted ? data_.clear_at(now_) : now_) <= syncs_.front().deadline;
      if (!is_admitted) return;
      if (period_.waits_for_sync) until_ = std::max(until_, data_.clear_at(now_));
      syncs_.pop_front();
    }
  }

  const TestPeriod& period_;
  const Cycle& cycle_;
  const Storage& storage_;
  Seconds target_;
  Seconds until_ = period_.until() - kCheckpointerNap;
  Seconds now_;
  VolumeQueue wal_;
  VolumeQueue separate_data_;
  VolumeQueue& data_;
  std::priority_queue<Scheduled> events_;
  // The generators are separate so that every simulated volume gets the same arrivals.
  Random arrivals_{1};
  Random reads_{2};
  Random draws_{3};

  Lateness commits_;
  Lateness queries_;
  std::vector<Client> clients_;
  std::deque<std::size_t> idle_;
  std::deque<Arrival> waiting_;  // Arrivals that wait for an idle client.
  std::vector<std::size_t> committing_;
  std::vector<std::size_t> in_flush_;
  bool flushing_ = false;
  double unflushed_bytes_ = 0;
  NewSegments segments_ = period_.new_segments();
  std::uint64_t segments_made_ = 0;

  Pacer pacer_;
  Writes checkpointer_batch_;
  Writes bgwriter_batch_;
  Writes backend_batch_;
  Writes stream_batch_;
  Writes dirty_;
  std::size_t written_back_ = 0;
  bool awaits_room_ = false;
  std::deque<Sync> syncs_;
  bool checkpoints_in_time_ = true;
};

}  // namespace

bool holds(const Storage& storage, const TestPeriod& period, Micros target) {
  // If the clients cannot keep up even without a queue, the simulation is skipped: it would take
  // long to give the same answer.
  const Cycle& cycle = period.cycle;
  const Seconds each = cycle.client_time + storage.latency;
  return cycle.commits_per_second * each.count() <= cycle.clients &&
         Simulation(storage, period, target).holds();
}

std::optional<Split> split_of_lateness(const Storage& storage, const TestPeriod& period,
                                       Micros target) {
  return Simulation(storage, period, target).split_of_lateness();
}

Demand demand_of(const Cycle& cycle, Micros sync_time) {
  // Commits that arrive during one sync share the next sync.
  const double shared = cycle.commits_per_second * Seconds(sync_time + cycle.commit_delay).count();
  const double syncs = cycle.commits_per_second / (shared + std::exp(-shared));
  const Work mean = cycle.mean();
  const double wal = (1 + cycle.new_segment_share) * cycle.wal_bytes(mean) + syncs * kPageBytes;
  Writes writes = mean.of_backends();
  writes.add(Writes::of(mean.new_pages, kMostNeighbours));
  writes.add(mean.checkpointer);
  writes.add(mean.bgwriter);
  return {
      {std::max(syncs, wal / kLargestOperationBytes), wal},
      {writes.operations, writes.pages * kPageBytes},
      {cycle.reads_per_second(), cycle.reads_per_second() * static_cast<double>(cycle.read_bytes)}};
}

}  // namespace walprobe::database
