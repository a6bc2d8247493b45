#include "database/restart.hpp"

#include "database/dry_run.hpp"

namespace walprobe::database {
namespace {

// Roughly the number of files in a new cluster.
constexpr double kUsualFiles = 1000;

// The factors of a restart that cannot be known in advance. There is one set each for the best, the
// expected and the worst case.
struct Scenario {
  double cpu;             // Multiplies redo's CPU time if that is assumed.
  double logged_cpu;      // Multiplies redo's CPU time if a server log showed it.
  double disk;            // Multiplies the times that follow from the disk's measured speeds.
  double files_per_read;  // How many files' inodes and names one cold read brings in.
  // Prefetched pages per transaction. Null means the model's figure.
  std::optional<double> prefetches;
  Seconds start_up;
};
constexpr Scenario kBestCase{1.0 / 3, 0.7, 0.75, 1024, 0, 0s};
constexpr Scenario kExpectedCase{1, 1, 1, 128, std::nullopt, 0s};
constexpr Scenario kWorstCase{4, 1.5, 1.3, 32, 4, 2s};

Seconds redo_cpu_of(const DatabaseModel& model, double wal_bytes, double record_bytes) {
  // Records are assumed to replay at one of 100 bytes per microsecond. Page images replay at 400
  // MB/s, the speed of published replays.
  constexpr double kRecordBytesPerSecond = 100e6;
  constexpr double kImageBytesPerSecond = 400e6;
  if (model.redo_bytes_per_cpu_second) return Seconds(wal_bytes / *model.redo_bytes_per_cpu_second);
  return Seconds(record_bytes / kRecordBytesPerSecond +
                 (wal_bytes - record_bytes) / kImageBytesPerSecond);
}

class RestartPredictor {
 public:
  RestartPredictor(const DatabaseModel& model, const Settings& settings,
                   const RestartSpeeds& speeds)
      : model_(model), settings_(settings), speeds_(speeds) {
    const DryRun run = dry_run(model, settings, *model.commits_per_second);
    // Redo starts at the start of the last finished checkpoint. At the worst moment, that is one
    // whole cycle and one write phase ago.
    const Seconds time = run.cycle.length + run.cycle.writing;
    const double commits = commits_ = *model.commits_per_second * time.count();
    const Work done = run.cycle.between(0s, time);
    changed_ = model.pages_changed_by(commits) * model.image_share;
    sequential_writes_ = Writes::of(commits * model.new_pages_per_commit, kMostNeighbours);
    sequential_writes_.add(
        Writes::of(commits * model.bulk_pages_per_commit, model.bulk_neighbours));
    evictions_ = run.evictions_per_second * time.count();
    rereads_ = std::min(commits * model.waited_reads_per_commit,
                        std::max(commits * model.pages_per_commit - changed_, 0.0));
    work_ = {.files = model.data_files.value_or(kUsualFiles +
                                                model.data_pages.value_or(0) * kPageBytes / kGiB),
             .wal_bytes = run.cycle.wal_bytes(done),
             .redo_cpu = redo_cpu_of(model, run.cycle.wal_bytes(done), done.record_bytes),
             .redo_cpu_is_assumed = !model.redo_bytes_per_cpu_second,
             .pages = changed_ + sequential_writes_.pages,
             // With full_page_writes, a page's first record is its image, so no read is needed.
             .reads = settings.full_page_writes ? 0 : changed_};
  }

  Restart restart() const {
    // In the best case the changed pages lie close together, and all reach the disk in one sorted
    // pass.
    const Writes together = writes_of(changed_, std::min(model_.hot_pages, data_pages()));
    const Seconds least = phases(kBestCase).sync_files + kBestCase.disk * write_time(together) +
                          std::max(cpu_time(kBestCase), kBestCase.disk * wal_time());
    // In the worst case the kernel's cache drops the pages that redo evicts, so redo must read them
    // again.
    const Seconds most = phases(kWorstCase).total() + Seconds(rereads_ / speeds_.reads_per_second);
    const RestartPhases expected = phases(kExpectedCase);
    return {work_, expected, std::min(least, expected.total()), most};
  }

 private:
  double data_pages() const { return model_.data_pages.value_or(HUGE_VAL); }
  Seconds wal_time() const { return Seconds(work_.wal_bytes / speeds_.wal_bytes_per_second); }
  Seconds cpu_time(const Scenario& scenario) const {
    return work_.redo_cpu * (work_.redo_cpu_is_assumed ? scenario.cpu : scenario.logged_cpu);
  }
  Writes writes_of(double pages, double among) const {
    const double by_chance = pages > 0 ? std::min(pages / among, kMostNeighbours) : 0;
    return Writes::of(pages, std::max(model_.neighbours, by_chance));
  }
  Seconds write_time(const Writes& writes) const {
    return Seconds(std::max(writes.operations / speeds_.scattered_pages_per_second,
                            writes.pages / speeds_.adjacent_pages_per_second));
  }

  // From version 15, redo prefetches pages. If a second record follows a page's image, redo
  // prefetches that page although the image makes the read needless. These reads run in parallel,
  // so they are timed as scattered writes are.
  Seconds prefetch_time(const Scenario& scenario) const {
    const double pages = commits_ * scenario.prefetches.value_or(model_.second_records_per_commit);
    return write_time(Writes::of(std::min(pages, changed_ - work_.reads), 0));
  }

  // How many of the `evicted` pages the bgwriter writes during redo. It writes them one by one,
  // which takes a share of the disk and so makes redo last longer.
  double cleaned_during(Seconds redo, double evicted) const {
    const double pace = settings_.bgwriter_lru_maxpages / settings_.bgwriter_delay.count();
    const double left = 1 - pace / speeds_.scattered_pages_per_second;
    return left > 0 ? std::min(pace * redo.count() / left, evicted) : evicted;
  }

  RestartPhases phases(const Scenario& scenario) const {
    const double pool = static_cast<double>(settings_.shared_buffers_bytes) / kPageBytes;
    const double kept = work_.pages > pool ? pool / work_.pages : 1;
    const double in_kernel = changed_ * (1 - kept);
    const double evicted = in_kernel > 0 ? std::max(in_kernel, evictions_ - pool) : 0;
    const Seconds reading =
        wal_time() + Seconds(work_.reads / speeds_.reads_per_second) + prefetch_time(scenario);
    const double cleaned = cleaned_during(reading, evicted);
    // The closing checkpoint makes two passes. It writes the pages in the pool first, and the
    // evicted pages reach the disk when the files are synced.
    Writes closing = writes_of(changed_ * kept, data_pages());
    if (evicted > 0) closing.add(writes_of(in_kernel * (1 - cleaned / evicted), data_pages()));
    const Seconds each_file(1 / speeds_.file_syncs_per_second +
                            1 / (scenario.files_per_read * speeds_.reads_per_second));
    // With syncfs no file is opened, so the number of files does not matter.
    const double files =
        settings_.recovery_init_sync_method == InitSyncMethod::syncfs ? 0 : work_.files;
    return {scenario.start_up + scenario.disk * files * each_file,
            cpu_time(scenario) + scenario.disk * (reading + write_time(Writes::of(cleaned, 0))),
            scenario.disk * (write_time(closing) + write_time(sequential_writes_))};
  }

  const DatabaseModel& model_;
  const Settings& settings_;
  const RestartSpeeds& speeds_;
  RestartWork work_;
  double commits_ = 0;
  double changed_ = 0;
  Writes sequential_writes_;  // New pages and bulk writes, which are mostly sequential.
  double evictions_ = 0;
  double rereads_ = 0;
};

}  // namespace

Restart restart_of(const DatabaseModel& model, const Settings& settings,
                   const RestartSpeeds& speeds) {
  return RestartPredictor(model, settings, speeds).restart();
}

RestartSpeeds restart_speeds_of(const DiskUse& caps, Micros latency) {
  constexpr double kReadaheadBytes = 128 * kKiB;
  const double serial_per_second = 1 / Seconds(latency).count();
  const auto per_second = [&](double bytes) { return 1 / seconds_for({1, bytes}, caps); };
  return {.file_syncs_per_second = serial_per_second,
          .wal_bytes_per_second = kReadaheadBytes * per_second(kReadaheadBytes),
          .reads_per_second = std::min(serial_per_second, per_second(kPageBytes)),
          .scattered_pages_per_second = per_second(kPageBytes),
          .adjacent_pages_per_second =
              kLargestOperationBytes / kPageBytes * per_second(kLargestOperationBytes)};
}

}  // namespace walprobe::database
