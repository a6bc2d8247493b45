#include "database/cycle_runner.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"
#include "checkpoint/control.hpp"
#include "experiment/arrivals.hpp"

namespace walprobe::database {
namespace {

// The pages of file space that `writes` need, with a gap of one page after each run of adjacent
// pages.
double file_space_for(const Writes& writes) { return writes.pages + writes.operations; }

PageId pages_for_backends(const Cycle& cycle, const Tables& tables) {
  const double all = tables.shape().pages;
  const double needed = file_space_for(cycle.total().of_backends());
  // The backends' part of the tables is in proportion to their part of the space that is needed.
  return static_cast<PageId>(std::clamp(all * needed / pages_needed(cycle), 1.0, all - 1));
}

}  // namespace

// Turns fractional amounts of work into whole units, and carries the remainder to the next call.
class CycleRunner::Backlog {
 public:
  explicit Backlog(Random& random) : due_(random.fraction()) {}
  std::uint64_t take(double more) {
    due_ += std::max(more, 0.0);
    const auto whole = static_cast<std::uint64_t>(due_);
    due_ -= static_cast<double>(whole);
    return whole;
  }

 private:
  double due_;
};

double pages_needed(const Cycle& cycle) {
  // Hinted pages go to the disk at once, so their places can soon be written again and a small area
  // is enough for them.
  constexpr double kLeastForHinted = 512;
  const Work all = cycle.total();
  return file_space_for(all.of_backends()) +
         std::max(cycle.flush_after_bytes == 0 ? file_space_for(all.checkpointer) : 0,
                  kLeastForHinted);
}

// Writes pages for the checkpointer or the bgwriter, and gives a writeback hint after each batch.
class CycleRunner::Writer {
 public:
  Writer(CycleRunner& runner, Writes spread, std::uint64_t flush_after_bytes, std::uint64_t stream)
      : runner_(runner),
        random_(~runner.plan_.seed, stream),
        scatter_(0, runner.hinted_pages_, spread.pages, spread.operations, Random(random_())),
        flush_after_bytes_(flush_after_bytes) {}

  std::uint64_t write(const Writes& due) {
    const std::uint64_t pages = backlog_.take(due.pages);
    std::uint64_t done = 0;
    for (; done < pages && !runner_.stop_; ++done)
      runner_.write(scatter_.next(due.neighbours()), random_, batch_, flush_after_bytes_);
    const std::lock_guard lock(runner_.mutex_);
    runner_.result_.page_writes.add(Writes::of(static_cast<double>(done), due.neighbours()));
    return done;
  }
  void hint() { runner_.parts_.tables.start_writeback(batch_); }

 private:
  CycleRunner& runner_;
  Random random_;
  Scatter scatter_;
  Backlog backlog_{random_};
  std::uint64_t flush_after_bytes_;
  std::vector<PageId> batch_;
};

CycleRunner::CycleRunner(const Parts& parts, Cycle cycle, const CycleRunPlan& plan)
    : parts_(parts),
      cycle_(std::move(cycle)),
      plan_(plan),
      hinted_pages_(parts.tables.shape().pages - pages_for_backends(cycle_, parts.tables)),
      began_(parts.clock.now()),
      backend_scatter_(hinted_pages_, parts.tables.shape().pages - hinted_pages_,
                       cycle_.total().of_backends().pages, cycle_.total().of_backends().operations,
                       Random(plan.seed)) {
  invariant(cycle_.clients <= parts.sessions.size() && plan.from < plan.until);
  for (unsigned client = 0; client < cycle_.clients; ++client)
    clients_.emplace_back(Client{Random(plan.seed, client), os::AlignedBuffer(cycle_.read_bytes)});
  start(&CycleRunner::run_checkpointer);
  if (cycle_.total().bgwriter.pages > 0) start(&CycleRunner::run_bgwriter);
  if (cycle_.other_reads_per_second > 0) start(&CycleRunner::run_queries);
  if (plan.new_segments.count > 0) start(&CycleRunner::run_new_segments);
  const Work stream = cycle_.streamed(cycle_.total());
  if (cycle_.wal_bytes(stream) + stream.page_writes() + stream.new_pages > 0)
    start(&CycleRunner::run_stream);
  // The WAL writer is needed only for the stream's WAL, because commits flush their own.
  if (cycle_.wal_bytes(stream) > 0) start(&CycleRunner::run_wal_writer);
}

void CycleRunner::start(void (CycleRunner::*part)()) {
  const auto work = [this, part] {
    try {
      (this->*part)();
    } catch (...) {
      stop_ = failed_ = true;
      throw;
    }
  };
  tasks_.emplace_back(work, [this] { stop_ = failed_ = true; });
}

Seconds CycleRunner::position() const {
  return plan_.from + (plan_.follows_commits
                           ? Seconds(static_cast<double>(commits_) / cycle_.commits_per_second)
                           : Seconds(parts_.clock.now() - began_));
}

bool CycleRunner::nap(Nanos time) const {
  parts_.clock.wait_until(parts_.clock.now() + time);
  return !stop_ && position() < plan_.until;
}

void CycleRunner::transact(unsigned client) {
  using Act = Transaction::Act;
  Client& own = clients_[client];
  Transaction transaction(cycle_, position(), own.random);
  for (auto act = transaction.next(); act != Act::commit; act = transaction.next()) {
    if (act == Act::think) parts_.clock.sleep_for(to_nanos(cycle_.client_time));
    if (act == Act::evict) evict(own, cycle_.at(position()).backends.neighbours());
    if (act == Act::extend) extend(own);
    if (act == Act::read) read(own);
  }
  parts_.sessions[client].commit({transaction.wal_bytes()});
  images_ += transaction.images();
  ++commits_;
}

void CycleRunner::write(PageId page, Random& random, std::vector<PageId>& batch,
                        std::uint64_t flush_after_bytes) {
  parts_.tables.write(page, random);
  if (flush_after_bytes == 0 || !parts_.hints_work) return;
  batch.push_back(page);
  if (batch.size() * kPageBytes >= flush_after_bytes) parts_.tables.start_writeback(batch);
}

void CycleRunner::evict(Client& client, double neighbours) {
  std::unique_lock lock(mutex_);
  const PageId page = backend_scatter_.next(neighbours);
  result_.page_writes.add(Writes::of(1, neighbours));
  lock.unlock();
  write(page, client.random, client.unhinted, cycle_.backend_flush_after_bytes);
}

void CycleRunner::extend(Client& client) {
  parts_.tables.extend(client.random);
  const std::lock_guard lock(mutex_);
  result_.page_writes.add(Writes::of(1, kMostNeighbours));
}

void CycleRunner::read(Client& client) {
  parts_.tables.read_at_random(hinted_pages_, client.page.bytes(), client.random);
  ++reads_;
}

void CycleRunner::run_checkpointer() {
  Writer writer(*this, cycle_.total().checkpointer, cycle_.flush_after_bytes, 0);
  Pacer pacer(cycle_, plan_.from, plan_.until);
  while (!pacer.is_done() && !stop_) {
    CheckpointFigures figures{.started = parts_.clock.now() - began_};
    Pacer::Turn turn;
    while (!turn.sync_by && !stop_) {
      turn = pacer.wake_at(position());
      figures.pages_written += writer.write(turn.pages);
      // A real server has room for all the WAL of a cycle. The scratch space may not, so old
      // segments are released early.
      if (parts_.segments.is_nearly_full())
        parts_.segments.release_before(wal::page_of(parts_.log.flushed()));
      if (!turn.sync_by) nap(kCheckpointerNap);
    }
    writer.hint();
    figures.write = parts_.clock.now() - began_ - figures.started;
    if (!failed_) end_checkpoint(figures, turn.sync_by.value_or(Seconds::max()));
  }
}

void CycleRunner::end_checkpoint(CheckpointFigures& figures, Seconds deadline) {
  parts_.tables.sync(parts_.clock, figures);
  const bool in_time = position() <= deadline;
  checkpoint::record_checkpoint(parts_.log, parts_.tables.directory(), parts_.tables.shape(),
                                parts_.log.flushed());
  figures.bytes_written = figures.pages_written * kPageBytes;
  const std::lock_guard lock(mutex_);
  result_.checkpoints.push_back(figures);
  result_.checkpoints_in_time &= in_time;
}

void CycleRunner::run_bgwriter() {
  // The bgwriter finds pages in buffer order and not in file order, so each of its batches is
  // spread over the whole area.
  constexpr std::uint64_t kBatch = kBgwriterFlushAfterBytes / kPageBytes;
  Writer writer(*this, Writes::of(kBatch, 0), kBgwriterFlushAfterBytes, 1);
  for (Seconds done = plan_.from; nap(to_nanos(cycle_.bgwriter_delay));) {
    const Seconds due = position();
    writer.write(cycle_.between(std::exchange(done, due), due).bgwriter);
  }
}

void CycleRunner::run_stream() {
  Client stream{Random(~plan_.seed, 2), os::AlignedBuffer(kPageBytes)};
  Backlog wal_pages(stream.random);
  Backlog evictions(stream.random);
  Backlog new_pages(stream.random);
  std::vector<std::byte> record(kPageBytes - sizeof(wal::RecordHeader));
  for (Seconds done = plan_.from; nap(kStreamTick);) {
    const Seconds due = position();
    const Work work = cycle_.streamed(cycle_.between(std::exchange(done, due), due));
    for (auto left = wal_pages.take(cycle_.wal_bytes(work) / kPageBytes); left > 0 && !stop_;
         --left) {
      stream.random.fill(record);
      parts_.log.append(wal::RecordKind::filler, record);
    }
    const Writes writes = work.of_backends();
    for (auto left = evictions.take(writes.pages); left > 0 && !stop_; --left)
      evict(stream, writes.neighbours());
    for (auto left = new_pages.take(work.new_pages); left > 0 && !stop_; --left) extend(stream);
  }
}

void CycleRunner::run_wal_writer() {
  while (nap(kWalWriterNap)) parts_.log.flush(wal::start_of(wal::page_of(parts_.log.end())));
}

// Imitates the stall of creating a WAL segment: it blocks WAL writes, creates a file and deletes
// it. The log keeps using its existing segments, so the scratch space need not hold all the new
// ones.
void CycleRunner::run_new_segments() {
  constexpr const char* kName = "new-segment";
  os::Directory& directory = parts_.segments.directory();
  for (std::uint64_t made = 0; made < plan_.new_segments.count; ++made) {
    const Seconds due = plan_.new_segments.position_of(made);
    while (position() < due) {
      if (!nap(std::min<Nanos>(to_nanos(due - position()) + 1us, kCheckpointerNap))) return;
    }
    if (stop_ || position() >= plan_.until) return;
    const Nanos began = parts_.clock.now();
    parts_.log.hold_writes([&] {
      wal::create_segment(directory, kName, plan_.new_segments.bytes_each, wal::Fill::zeros);
    });
    const Nanos took = parts_.clock.now() - began;
    directory.remove(kName);
    const std::lock_guard lock(mutex_);
    result_.making_segments += took;
  }
}

void CycleRunner::run_queries() {
  constexpr unsigned kFewestReaders = 32;
  std::deque<Client> readers;
  while (readers.size() < std::max(cycle_.clients, kFewestReaders))
    readers.emplace_back(
        Client{Random(plan_.seed + 1, readers.size()), os::AlignedBuffer(cycle_.read_bytes)});
  const Nanos time = to_nanos(plan_.until - plan_.from);
  experiment::Arrivals arrivals(cycle_.other_reads_per_second, ~plan_.seed, time);
  const experiment::TurnWork load{
      .clients = static_cast<unsigned>(readers.size()), .abort = &stop_, .at_random = true};
  stats::Histogram latency =
      arrivals.take_turn(parts_.clock, load, time, [&](unsigned reader) { read(readers[reader]); })
          .latency;
  arrivals.give_up(latency);
  const std::lock_guard lock(mutex_);
  result_.other_reads = std::move(latency);
}

CycleRunResult CycleRunner::finish() {
  result_.time = parts_.clock.now() - began_;
  for (os::Task& task : tasks_) task.finish();
  result_.images = images_;
  result_.reads = reads_;
  return std::move(result_);
}

}  // namespace walprobe::database
