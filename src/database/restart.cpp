#include "database/restart.hpp"

#include "database/dry_run.hpp"

namespace walprobe::database {
namespace {

// What a new cluster has.
constexpr double kUsualFiles = 1000;

// What cannot be known beforehand, at its luckiest, as expected, and at its unluckiest.
struct Luck {
  double cpu;                        // Times the assumed CPU time.
  double logged_cpu;                 // Times what the log showed.
  double disk;                       // Times the time that was measured.
  double files_per_read;             // Inodes and names that one read of a cold file system brings.
  std::optional<double> prefetches;  // For each transaction, if not as the model has it.
  Seconds start_up;
};
constexpr Luck kLucky{1.0 / 3, 0.7, 0.75, 1024, 0, 0s};
constexpr Luck kExpected{1, 1, 1, 128, std::nullopt, 0s};
constexpr Luck kUnlucky{4, 1.5, 1.3, 32, 4, 2s};

Seconds redo_cpu_of(const DatabaseModel& model, double wal_bytes, double record_bytes) {
  // A record of 100 bytes in a microsecond, and the 400 MB/s of published replays for the rest.
  constexpr double kRecordBytesPerSecond = 100e6;
  constexpr double kImageBytesPerSecond = 400e6;
  if (model.redo_bytes_per_cpu_second) return Seconds(wal_bytes / *model.redo_bytes_per_cpu_second);
  return Seconds(record_bytes / kRecordBytesPerSecond +
                 (wal_bytes - record_bytes) / kImageBytesPerSecond);
}

class Replay {
 public:
  Replay(const DatabaseModel& model, const Settings& settings, const RestartSpeeds& speeds)
      : model_(model), settings_(settings), speeds_(speeds) {
    const DryRun run = dry_run(model, settings, *model.commits_per_second);
    // Redo begins where the last checkpoint that finished began.
    const Seconds time = run.cycle.length + run.cycle.writing;
    const double commits = commits_ = *model.commits_per_second * time.count();
    const Work done = run.cycle.between(0s, time);
    changed_ = model.pages_changed_by(commits) * model.image_share;
    in_order_ = Writes::of(commits * model.new_pages_per_commit, kMostNeighbours);
    in_order_.add(Writes::of(commits * model.bulk_pages_per_commit, model.bulk_neighbours));
    evictions_ = run.evictions_per_second * time.count();
    rereads_ = std::min(commits * model.waited_reads_per_commit,
                        std::max(commits * model.pages_per_commit - changed_, 0.0));
    work_ = {.files = model.data_files.value_or(kUsualFiles +
                                                model.data_pages.value_or(0) * kPageBytes / kGiB),
             .wal_bytes = run.cycle.wal_bytes(done),
             .redo_cpu = redo_cpu_of(model, run.cycle.wal_bytes(done), done.record_bytes),
             .redo_cpu_is_assumed = !model.redo_bytes_per_cpu_second,
             .pages = changed_ + in_order_.pages,
             // A page's first record is its image, which needs no read.
             .reads = settings.full_page_writes ? 0 : changed_};
  }

  Restart restart() const {
    // At best the changed pages lie together, and all reach the disk in one sorted pass.
    const Writes together = writes_of(changed_, std::min(model_.hot_pages, data_pages()));
    const Seconds least = phases(kLucky).sync_files + kLucky.disk * write_time(together) +
                          std::max(cpu_time(kLucky), kLucky.disk * wal_time());
    // At worst the kernel's cache cannot keep what redo has evicted.
    const Seconds most = phases(kUnlucky).total() + Seconds(rereads_ / speeds_.reads_per_second);
    const RestartPhases expected = phases(kExpected);
    return {work_, expected, std::min(least, expected.total()), most};
  }

 private:
  double data_pages() const { return model_.data_pages.value_or(HUGE_VAL); }
  Seconds wal_time() const { return Seconds(work_.wal_bytes / speeds_.wal_bytes_per_second); }
  Seconds cpu_time(const Luck& luck) const {
    return work_.redo_cpu * (work_.redo_cpu_is_assumed ? luck.cpu : luck.logged_cpu);
  }
  Writes writes_of(double pages, double among) const {
    const double by_chance = pages > 0 ? std::min(pages / among, kMostNeighbours) : 0;
    return Writes::of(pages, std::max(model_.neighbours, by_chance));
  }
  Seconds write_time(const Writes& writes) const {
    return Seconds(std::max(writes.operations / speeds_.scattered_pages_per_second,
                            writes.pages / speeds_.adjacent_pages_per_second));
  }

  // From version 15, redo looks ahead. Where a second record follows a page's image, it has the
  // page read in vain. Such reads overlap, as writes do.
  Seconds prefetch_time(const Luck& luck) const {
    const double pages = commits_ * luck.prefetches.value_or(model_.second_records_per_commit);
    return write_time(Writes::of(std::min(pages, changed_ - work_.reads), 0));
  }

  // The bgwriter cleans pages during redo, one by one, and takes its share of the disk for that.
  double cleaned_during(Seconds redo, double evicted) const {
    const double pace = settings_.bgwriter_lru_maxpages / settings_.bgwriter_delay.count();
    const double left = 1 - pace / speeds_.scattered_pages_per_second;
    return left > 0 ? std::min(pace * redo.count() / left, evicted) : evicted;
  }

  RestartPhases phases(const Luck& luck) const {
    const double pool = static_cast<double>(settings_.shared_buffers_bytes) / kPageBytes;
    const double kept = work_.pages > pool ? pool / work_.pages : 1;
    const double in_kernel = changed_ * (1 - kept);
    const double evicted = in_kernel > 0 ? std::max(in_kernel, evictions_ - pool) : 0;
    const Seconds reading =
        wal_time() + Seconds(work_.reads / speeds_.reads_per_second) + prefetch_time(luck);
    const double cleaned = cleaned_during(reading, evicted);
    // The pool's pages are written first, and what was evicted goes when the files are synced.
    Writes closing = writes_of(changed_ * kept, data_pages());
    if (evicted > 0) closing.add(writes_of(in_kernel * (1 - cleaned / evicted), data_pages()));
    const Seconds each_file(1 / speeds_.file_syncs_per_second +
                            1 / (luck.files_per_read * speeds_.reads_per_second));
    // syncfs opens no file.
    const double files =
        settings_.recovery_init_sync_method == InitSyncMethod::syncfs ? 0 : work_.files;
    return {luck.start_up + luck.disk * files * each_file,
            cpu_time(luck) + luck.disk * (reading + write_time(Writes::of(cleaned, 0))),
            luck.disk * (write_time(closing) + write_time(in_order_))};
  }

  const DatabaseModel& model_;
  const Settings& settings_;
  const RestartSpeeds& speeds_;
  RestartWork work_;
  double commits_ = 0;
  double changed_ = 0;
  Writes in_order_;  // New pages, and those of bulk work.
  double evictions_ = 0;
  double rereads_ = 0;
};

}  // namespace

Restart restart_of(const DatabaseModel& model, const Settings& settings,
                   const RestartSpeeds& speeds) {
  return Replay(model, settings, speeds).restart();
}

RestartSpeeds restart_speeds_of(const DiskUse& caps, Micros latency) {
  constexpr double kReadaheadBytes = 128 * kKiB;
  const double in_turn = 1 / Seconds(latency).count();
  const auto per_second = [&](double bytes) { return 1 / seconds_for({1, bytes}, caps); };
  return {.file_syncs_per_second = in_turn,
          .wal_bytes_per_second = kReadaheadBytes * per_second(kReadaheadBytes),
          .reads_per_second = std::min(in_turn, per_second(kPageBytes)),
          .scattered_pages_per_second = per_second(kPageBytes),
          .adjacent_pages_per_second =
              kLargestOperationBytes / kPageBytes * per_second(kLargestOperationBytes)};
}

}  // namespace walprobe::database
