#include "database/dry_run.hpp"

#include <algorithm>
#include <cmath>

#include "base/invariant.hpp"
#include "database/clock_pool.hpp"
#include "stats/search.hpp"

namespace walprobe::database {
namespace {

constexpr std::size_t kSlices = 60;

// The length and pacing of a checkpoint under a steady load. As in PostgreSQL, progress is measured
// by time or by WAL written, whichever is further ahead.
class CheckpointTiming {
 public:
  CheckpointTiming(const DatabaseModel& model, const Settings& settings, double rate)
      : model_(model),
        rate_(rate),
        image_share_(settings.full_page_writes ? model.image_share : 0),
        target_(std::max(settings.checkpoint_completion_target, 0.01)),
        length_(time_when(1)) {}

  Seconds length() const { return length_; }
  Seconds writing() const { return time_when(target_); }
  double images_by(Seconds time) const {
    return image_share_ * model_.pages_changed_by(rate_ * time.count());
  }
  double share_written_by(Seconds time) const { return std::min(progress(time) / target_, 1.0); }

 private:
  double progress(Seconds time) const {
    const double wal = rate_ * time.count() * model_.record_bytes_per_commit +
                       images_by(time) * model_.image_bytes;
    return std::max(time / model_.checkpoint_interval,
                    wal / model_.checkpoint_wal_bytes.value_or(HUGE_VAL));
  }
  Seconds time_when(double share) const {
    return Seconds(stats::bisect(1e-3, model_.checkpoint_interval.count(), 1e-6,
                                 [&](double time) { return progress(Seconds(time)) <= share; }));
  }

  const DatabaseModel& model_;
  double rate_;
  double image_share_;
  double target_;
  Seconds length_;
};

// Page writes per second, scaled up from the sample to the whole database. In each array, element 0
// counts existing pages and element 1 counts new pages.
struct PoolWrites {
  std::array<double, 2> checkpoint{};
  std::array<double, 2> evicted{};
};

// Simulates a sample of the database's pages in a buffer pool that is scaled down by the same
// share. Each sampled page behaves as it would in the full pool, so the time and memory needed do
// not grow with shared_buffers.
class SampledPool {
 public:
  SampledPool(const DatabaseModel& model, const CheckpointTiming& timing, double rate)
      : model_(model),
        timing_(timing),
        commits_(rate * timing.length().count()),
        touches_per_commit_(model.pages_per_commit + model.new_pages_per_commit +
                            model.other_misses_per_commit),
        // If the model has no pool size, the pool is made large enough for all pages.
        pool_pages_(model.pool_pages.value_or(
            model.hot_pages + 8 * commits_ * (touches_per_commit_ - model.pages_per_commit))),
        sample_share_(std::min(
            {1.0, kMostFrames / pool_pages_, kTouches / 4 / (commits_ * touches_per_commit_)})),
        pool_(sampled(pool_pages_)) {}

  std::vector<PoolWrites> run() {
    std::vector<PoolWrites> slices(kSlices);
    fill_pool();
    const double touches = sample_share_ * commits_ * touches_per_commit_;
    const auto cycles_for = [&](double wanted) {
      return static_cast<int>(std::clamp(std::ceil(wanted / touches), 3.0, 2000.0));
    };
    for (int cycle = cycles_for(2 * sample_share_ * pool_pages_); cycle > 0; --cycle)
      run_cycle(slices, 0);
    misses_ = 0;
    const int cycles = cycles_for(kTouches);
    const double slice = timing_.length().count() / kSlices;
    for (int cycle = 0; cycle < cycles; ++cycle)
      run_cycle(slices, 1 / (sample_share_ * cycles * slice));
    misses_ /= sample_share_ * cycles * commits_;
    return slices;
  }
  double misses_per_commit() const { return misses_; }

 private:
  static constexpr double kMostFrames = 8192;
  static constexpr double kTouches = 80'000;
  // New pages and pages that are only read are numbered from these values, so that their numbers
  // never clash with those of other pages.
  static constexpr ClockPool::Page kFirstNew = 1ULL << 62U;
  static constexpr ClockPool::Page kFirstRead = 1ULL << 61U;

  std::uint64_t sampled(double pages) const {
    return static_cast<std::uint64_t>(std::max(std::round(sample_share_ * pages), 1.0));
  }

  void fill_pool() {
    const std::uint64_t pages = sampled(model_.head_pages) + sampled(model_.tail_pages());
    for (ClockPool::Page page = 0; page < std::min(pages, sampled(pool_pages_)); ++page)
      pool_.touch(page, false);
  }

  ClockPool::Touch touch_a_page() {
    const double kind = random_.fraction() * touches_per_commit_ - model_.pages_per_commit;
    if (kind >= model_.new_pages_per_commit)
      return pool_.touch(kFirstRead + ++last_page_number_, false);
    if (kind >= 0) return pool_.touch(kFirstNew + ++last_page_number_, true);
    const std::uint64_t head = sampled(model_.head_pages);
    const ClockPool::Touch touch = pool_.touch(
        random_.chance(model_.head_share) ? random_.below(head)
                                          : head + random_.below(sampled(model_.tail_pages())),
        true);
    misses_ += touch.missed ? 1 : 0;
    return touch;
  }

  void run_cycle(std::vector<PoolWrites>& slices, double weight) {
    std::vector<ClockPool::Page> dirty = pool_.begin_checkpoint();
    // The order is shuffled because the head, the tail and the new pages are spread over many
    // tables, so a real checkpoint writes none of these groups first.
    std::ranges::shuffle(dirty, random_);
    const double rounding = random_.fraction();
    std::size_t done = 0;
    for (std::size_t at = 0; at < kSlices; ++at) {
      const double due = due_[at] * static_cast<double>(dirty.size()) + rounding;
      for (; done < std::min(static_cast<std::size_t>(due), dirty.size()); ++done) {
        if (pool_.write_for_checkpoint(dirty[done]))
          slices[at].checkpoint.at(dirty[done] / kFirstNew) += weight;
      }
      const double touches = sample_share_ * commits_ * touches_per_commit_ / kSlices;
      for (std::uint64_t left = round_at_random(touches, random_); left > 0; --left) {
        if (const auto victim = touch_a_page().dirty_victim)
          slices[at].evicted.at(*victim / kFirstNew) += weight;
      }
    }
  }

  std::array<double, kSlices> shares_due() const {
    std::array<double, kSlices> due{};
    for (double end = 0; double& share : due)
      share = timing_.share_written_by(++end / kSlices * timing_.length());
    due.back() = 1;
    return due;
  }

  const DatabaseModel& model_;
  const CheckpointTiming& timing_;
  double commits_;  // The number of commits in one cycle.
  double touches_per_commit_;
  double pool_pages_;
  double sample_share_;
  ClockPool pool_;
  std::array<double, kSlices> due_ = shares_due();
  Random random_{1};
  std::uint64_t last_page_number_ = 0;
  double misses_ = 0;
};

// The share of `pages` that are adjacent by chance, which grows with their share of the database.
// It is capped at a half, or a heavier load would seem to need fewer operations than a lighter one.
double neighbours_among(double pages, const DatabaseModel& model) {
  return std::min(pages / model.data_pages.value_or(HUGE_VAL), 0.5);
}

// Divides the pool's writes among the processes. The bgwriter writes evicted pages up to the limit
// that its settings allow, and backends write the rest.
void divide_page_writes(const DatabaseModel& model, const Settings& settings,
                        std::span<const PoolWrites> pool, Cycle& cycle) {
  const double most = settings.bgwriter_lru_maxpages / settings.bgwriter_delay.count();
  const double slice = cycle.length.count() / kSlices;
  const auto backend_share_of = [&](const PoolWrites& writes) {
    return 1 - most / std::max({writes.evicted[0] + writes.evicted[1], most, 1e-9});
  };
  double in_checkpoint = 0;
  double in_burst = 0;
  for (const PoolWrites& writes : pool) {
    in_checkpoint += slice * writes.checkpoint[0];
    in_burst += slice * writes.evicted[0] * backend_share_of(writes);
  }
  in_burst *= std::min(kUsualWriteback / cycle.length, 1.0);
  const double neighbours = std::max(model.neighbours, neighbours_among(in_checkpoint, model));
  const double neighbours_in_burst =
      std::max(model.evicted_neighbours,
               settings.backend_flush_after_bytes > 0 ? 0 : neighbours_among(in_burst, model));
  for (std::size_t at = 0; at < kSlices; ++at) {
    const auto& [checkpoint, evicted] = pool[at];
    Work& work = cycle.slices[at];
    work.checkpointer = Writes::of(checkpoint[0], neighbours);
    work.checkpointer.add(Writes::of(checkpoint[1], kMostNeighbours));
    const double backend_share = backend_share_of(pool[at]);
    work.bgwriter.add(Writes::of(evicted[0], model.evicted_neighbours), 1 - backend_share);
    work.bgwriter.add(Writes::of(evicted[1], kMostNeighbours), 1 - backend_share);
    work.backends.add(Writes::of(evicted[0], neighbours_in_burst), backend_share);
    work.backends.add(Writes::of(evicted[1], kMostNeighbours), backend_share);
  }
}

// Works out the two extra writes that a new page can cause. The page reaches the disk as zeros if
// the kernel writes it back before the pool has evicted it. Later, when the table has grown by a
// fifth, autovacuum marks the new pages as visible, and itself writes those that have left the
// pool.
void add_writes_of_new_pages(const DatabaseModel& model, const Settings& settings, double rate,
                             DryRun& run) {
  constexpr Seconds kAutovacuumNap = 60s;
  constexpr double kGrowthBeforeVacuum = 0.2;
  const double growth = rate * model.new_pages_per_commit;
  if (!model.pool_pages || growth == 0) return;
  const double entering = growth + rate * (model.other_misses_per_commit + run.misses_per_commit);
  const double pool = static_cast<double>(settings.shared_buffers_bytes) / kPageBytes;
  // How long a new page stays in the pool is not known, so each write takes the more demanding
  // assumption: a long stay for the zeros, and a short stay for the vacuum.
  const Seconds longest_stay(pool / growth);
  const Seconds in_pool(pool / entering);
  const Seconds between_vacuums = std::max(
      kAutovacuumNap, Seconds(kGrowthBeforeVacuum * model.data_pages.value_or(HUGE_VAL) / growth));
  for (Work& work : run.cycle.slices) {
    work.new_pages *= std::min(longest_stay / std::min(run.cycle.length, kLongTimed), 1.0);
    work.vacuumed =
        std::min(growth * std::max(1 - in_pool / between_vacuums, 0.0), kVacuumPagesPerSecond);
  }
}

// A bulk load keeps its newest pages in a ring buffer. Those pages are still zeros in the kernel's
// cache, so each writeback sends one ring's worth of zeros to the disk.
void add_ring_buffer_zeros(const DatabaseModel& model, const Settings& settings, double rate,
                           Cycle& cycle) {
  const double ring_pages =
      static_cast<double>(std::min(16 * kMiB, settings.shared_buffers_bytes / 8)) / kPageBytes;
  for (Work& work : cycle.slices)
    work.new_pages += std::min(rate * model.copied_pages_per_commit,
                               ring_pages / std::min(cycle.length, kLongTimed).count());
}

// The share of the WAL that needs new segments. A new cluster has no segments to recycle, and an
// idle one keeps only min_wal_size of them. The built-in workload needs none, because it stands for
// a server that has been busy for a long time.
double new_segment_share(const DatabaseModel& model, const Settings& settings, const Cycle& cycle) {
  if (model.is_built_in() || !settings.wal_init_zero) return 0;
  if (!settings.wal_is_filled || !settings.wal_recycle) return 1;
  return std::max(1 - static_cast<double>(settings.min_wal_bytes) / wal_pool_bytes(cycle, settings),
                  0.0);
}

// Divides the work between the timed transactions and the background stream. A very low commit rate
// is raised, or there would be too few commits for a p99. Work beyond kMostPagesInTransaction for
// each commit goes to the stream.
void divide_transaction_work(const DatabaseModel& model, double rate, Cycle& cycle) {
  constexpr double kFewestCommitsPerSecond = 10;
  cycle.commits_per_second = std::max(rate, kFewestCommitsPerSecond);
  const Work mean = cycle.mean();
  const double pages = cycle.wal_bytes({mean.record_bytes, mean.images}) / kPageBytes +
                       mean.backends.pages + mean.new_pages;
  cycle.share_in_transactions =
      std::min(kMostPagesInTransaction * cycle.commits_per_second / pages, 1.0);
  const double reads = model.page_reads_per_second * rate / *model.commits_per_second;
  cycle.waited_reads_per_second =
      cycle.share_in_transactions < 1 ? 0 : std::min(model.waited_reads_per_commit * rate, reads);
  const double others = reads - cycle.waited_reads_per_second;
  // Less than one read per cycle is only a rounding error.
  cycle.other_reads_per_second = others * cycle.length.count() < 1 ? 0 : others;
}

}  // namespace

DryRun dry_run(const DatabaseModel& model, const Settings& settings, double commits_per_second) {
  const double rate = commits_per_second;
  invariant(rate > 0 && model.commits_per_second > 0 && model.checkpoint_interval > 0s);
  const CheckpointTiming timing(model, settings, rate);
  DryRun run;
  Cycle& cycle = run.cycle;
  cycle = {.clients = model.clients,
           .client_time = model.client_time,
           .image_bytes = model.image_bytes,
           .wal_bytes_per_vacuumed_page = settings.logs_hints() ? kUsualImageBytes : 0,
           .commit_delay = settings.commit_delay,
           .commit_siblings = settings.commit_siblings,
           .segment_bytes = settings.wal_segment_bytes,
           .read_bytes =
               static_cast<std::uint64_t>(std::round(model.read_bytes / kPageBytes)) * kPageBytes,
           .flush_after_bytes = settings.checkpoint_flush_after_bytes,
           .backend_flush_after_bytes = settings.backend_flush_after_bytes,
           .bgwriter_delay = settings.bgwriter_delay,
           .length = timing.length(),
           .writing = timing.writing(),
           // A checkpoint whose writes fill the whole interval still needs time to sync.
           .deadline = std::max(timing.length(), timing.writing() / 0.9)};
  const Seconds slice = cycle.length / kSlices;
  for (Seconds end = slice; cycle.slices.size() < kSlices; end += slice) {
    cycle.slices.push_back(
        {.record_bytes = rate * model.record_bytes_per_commit,
         .images = (timing.images_by(end) - timing.images_by(end - slice)) / slice.count(),
         .backends = Writes::of(rate * model.bulk_pages_per_commit, model.bulk_neighbours),
         .new_pages = rate * model.new_pages_per_commit});
  }
  if (model.pages_per_commit + model.new_pages_per_commit > 0) {
    SampledPool sampled_pool(model, timing, rate);
    const std::vector<PoolWrites> pool = sampled_pool.run();
    divide_page_writes(model, settings, pool, cycle);
    run.misses_per_commit = sampled_pool.misses_per_commit();
    for (const PoolWrites& writes : pool)
      run.evictions_per_second += (writes.evicted[0] + writes.evicted[1]) / kSlices;
    add_writes_of_new_pages(model, settings, rate, run);
  }
  add_ring_buffer_zeros(model, settings, rate, cycle);
  divide_transaction_work(model, rate, cycle);
  cycle.new_segment_share = new_segment_share(model, settings, cycle);
  return run;
}

double wal_pool_bytes(const Cycle& cycle, const Settings& settings) {
  const auto segment = static_cast<double>(settings.wal_segment_bytes);
  return std::min(cycle.wal_bytes(cycle.between(0s, cycle.length + cycle.deadline)) + 2 * segment,
                  std::max(static_cast<double>(settings.max_wal_bytes) - segment, segment));
}

}  // namespace walprobe::database
