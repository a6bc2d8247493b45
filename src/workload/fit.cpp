#include "workload/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "database/dry_run.hpp"
#include "stats/search.hpp"

namespace walprobe::workload {
namespace {

// Stands in for an unknown data size. It is so large that no page is changed twice.
constexpr double kUnknownDataPages = 1e12;
// A captured figure and the model's count as equal if they differ by less than this share.
constexpr double kAgreement = 0.05;

// The peak, with every figure that the capture lacks filled in. The rates are per second.
struct Peak {
  explicit Peak(const Capture& capture, Assumption assumption = Assumption::more_demanding) {
    constexpr double kUsualCommitBytes = 500;
    const WorkloadRates& peak = capture.peak;
    commits = *peak.commits;
    wal = peak.wal_bytes && !has_too_little_wal(capture)
              ? *peak.wal_bytes
              : commits * kUsualCommitBytes + peak.page_writes.value_or(0) * kUsualImageBytes;
    pages = peak.page_writes.value_or(std::max(wal - commits * kUsualCommitBytes, 0.0) /
                                      kUsualImageBytes);
    of_backends = std::min(peak.backend_writes.value_or(0), pages);
    interval =
        capture.checkpoint_interval.value_or(capture.given_settings().checkpoint_timeout).count();
    has_images = capture.server_setting("full_page_writes") != "off";
    const std::optional<double> images = has_images ? peak.images : std::nullopt;
    // Unless the capture counts new pages, a page that is written without an image is taken to be
    // new, provided that there is enough WAL to fill half of it.
    new_pages = peak.new_pages.value_or(
        std::min(pages - std::min(images.value_or(pages), pages), 2 * wal / kPageBytes));
    // A bulk load writes its new pages itself, while other new pages pass through the pool. If the
    // capture cannot tell, the less demanding assumption takes many new pages per commit for a bulk
    // load.
    if (assumption == Assumption::less_demanding && !peak.backend_writes &&
        new_pages > database::kMostPagesInTransaction * commits)
      of_backends = std::min(new_pages, pages);
    const double hinted = pages - of_backends;
    copied = std::clamp(new_pages - std::max(hinted - images.value_or(0), 0.0), 0.0, of_backends);
    changed = std::min(images.value_or(std::max(hinted - (new_pages - copied), 0.0)), pages);
  }

  double commits;
  double wal;
  double pages;
  double of_backends;
  double interval;
  bool has_images;
  double new_pages;
  double copied;   // New pages that a bulk load writes itself.
  double changed;  // Existing pages that are changed, each counted once per checkpoint interval.
};

class Fitter {
 public:
  Fitter(const Capture& capture, Assumption assumption)
      : capture_(capture),
        captured_settings_(settings_of(capture)),
        peak_(capture, assumption),
        assumption_(assumption) {}

  DatabaseModel run() {
    copy_captured_figures();
    spread_changes(data_pages());
    fit_misses();
    fit_pool();
    add_unlogged_changes();
    add_bulk_writes();
    // Merged writes are credited to the checkpoint first, because it sorts its pages. Evictions get
    // only the merging that the checkpoint cannot explain.
    fit_neighbours(model_.neighbours);
    if (model_.neighbours > kMostNeighbours - 0.01) fit_neighbours(model_.evicted_neighbours);
    fit_reads();
    count_second_records();
    const database::DryRun dry = run_model();
    model_.played_wal_bytes_per_second = dry.cycle.wal_bytes(dry.cycle.mean());
    model_.played_page_writes_per_second = comparable_page_writes(dry);
    return model_;
  }

 private:
  database::DryRun run_model() const {
    return database::dry_run(model_, captured_settings_, peak_.commits);
  }
  bool is_more_demanding() const { return assumption_ == Assumption::more_demanding; }
  double data_pages() const { return model_.data_pages.value_or(kUnknownDataPages); }
  double changes() const { return model_.pages_per_commit * peak_.commits; }

  // The dry run's page writes, for comparison with the captured ones. A capture may fall between
  // two vacuums, so vacuum's writes count only as far as the captured backend writes have room for
  // them.
  double comparable_page_writes(const database::DryRun& dry) const {
    const database::Work work = dry.cycle.mean();
    return work.page_writes() -
           std::clamp(work.of_backends().pages - peak_.of_backends, 0.0, work.vacuumed);
  }

  void copy_captured_figures() {
    constexpr double kUsualRecordBytes = 60;
    // The time that pgbench and the server take for a short transaction on a local socket.
    constexpr Micros kClientTime = 360us;
    const double of_records = std::max(peak_.commits * kLeastCommitBytes,
                                       capture_.peak.wal_records.value_or(0) * kUsualRecordBytes);
    const bool shows_images = peak_.has_images && peak_.changed > 0;
    const double image_bytes =
        shows_images ? std::clamp((peak_.wal - of_records) / peak_.changed, 0.0, kUsualImageBytes)
                     : kUsualImageBytes;
    model_ = {
        .source = name(capture_.source == WorkloadSource::built_in ? WorkloadSource::file
                                                                   : capture_.source),
        .commits_per_second = peak_.commits,
        .wal_bytes_per_second = peak_.wal,
        .page_writes_per_second = peak_.pages,
        .clients = capture_.clients.value_or(DatabaseModel{}.clients),
        .client_time = kClientTime,
        // During the fit, checkpoints come at the captured interval.
        .checkpoint_interval = Seconds(peak_.interval),
        .record_bytes_per_commit =
            (peak_.wal - (shows_images ? peak_.changed * image_bytes : 0)) / peak_.commits,
        .image_bytes = image_bytes,
        .new_pages_per_commit = std::max(peak_.new_pages - peak_.copied, 0.0) / peak_.commits,
        .pool_pages = static_cast<double>(captured_settings_.shared_buffers_bytes) / kPageBytes};
    model_.data_files = capture_.data_files;
    model_.redo_bytes_per_cpu_second = capture_.redo_bytes_per_cpu_second;
    if (capture_.data_bytes) model_.data_pages = *capture_.data_bytes / kPageBytes;
  }

  // The mean rate of images between `from` and `to`, which are fractions of the checkpoint
  // interval. The captured curve is scaled so that its overall mean equals the peak's rate.
  double images_between(double from, double to) const {
    const std::vector<double>& curve = capture_.image_curve;
    const double all = std::accumulate(curve.begin(), curve.end(), 0.0);
    if (all == 0) return peak_.changed;
    double sum = 0;
    const auto parts = static_cast<double>(curve.size());
    for (double start = 0; const double images : curve) {
      sum +=
          images * std::max(std::min(start + 1, to * parts) - std::max(start, from * parts), 0.0);
      ++start;
    }
    return peak_.changed * sum / all / (to - from);
  }

  void set_changes(double head_rate, double head_pages, double tail_rate, double tail_pages) {
    model_.pages_per_commit = (head_rate + tail_rate) / peak_.commits;
    model_.head_share = head_rate > 0 ? head_rate / (head_rate + tail_rate) : 0;
    model_.head_pages = head_pages;
    model_.hot_pages = head_pages + std::max(tail_pages, 1.0);
  }

  // Divides the changes between the head and the tail. The tail is made as wide as `widest` allows,
  // and explains the images that still appear in the last third of the interval. The head explains
  // the other images.
  void spread_changes(double widest) {
    constexpr double kLate = 2.0 / 3;
    constexpr double kEarly = 0.1;
    const double time = peak_.interval;
    const double distinct = peak_.changed * time;
    if (distinct == 0) return;
    widest = std::max(widest, distinct);
    if (!is_more_demanding()) return spread_evenly(distinct, widest);
    const auto by = [&](double rate, double share) {
      return pages_hit(rate * time * share, widest);
    };
    const double late = images_between(kLate, 1) * time * (1 - kLate);
    // The tail's rate is searched only up to one change per page and interval. A faster tail would
    // run out of unchanged pages before the interval ends.
    const double tail = stats::bisect(1e-9, widest / time, 1e-3, [&](double rate) {
      return by(rate, 1) - by(rate, kLate) <= late && by(rate, 1) <= distinct;
    });
    const double head = std::max(distinct - by(tail, 1), 1e-3);
    const double early = images_between(0, kEarly) * time * kEarly - by(tail, kEarly);
    // A head page is changed at least three times per interval. Less busy pages count as tail.
    const double times = std::max(-std::log1p(-std::clamp(early / head, 0.0, 0.99)) / kEarly, 3.0);
    set_changes(times * head / time, head, tail, widest - head);
  }

  // The less demanding assumption: the changes hit a single set of pages evenly, and that set is as
  // small as the figures allow.
  void spread_evenly(double distinct, double widest) {
    const double first = capture_.image_curve.empty()
                             ? capture_.peak.rows_changed.value_or(peak_.commits)
                             : images_between(0, 0.1);
    const double rate = std::max(first, peak_.changed);
    set_changes(0, 0, rate, stats::bisect(distinct, widest, 1e-3, [&](double pages) {
                  return pages_hit(rate * peak_.interval, pages) <= distinct;
                }));
  }

  // Fits the model to the captured buffer misses. If there are few, the tail cannot be much wider
  // than the pool, so it is narrowed. Misses that changes do not explain are put down to reads.
  void fit_misses() {
    const WorkloadRates& peak = capture_.peak;
    const double misses =
        peak.buffer_misses
            ? std::max(*peak.buffer_misses - model_.new_pages_per_commit * peak_.commits, 0.0)
            : peak.page_reads.value_or(0);
    const double tail_rate = changes() * (1 - model_.head_share);
    if (peak.buffer_misses && misses < tail_rate)
      spread_changes(std::min(data_pages(), *model_.pool_pages / (1 - misses / tail_rate)));
    model_.other_misses_per_commit =
        std::max(misses / peak_.commits - run_model().misses_per_commit, 0.0);
  }

  // Pages that are read often stay in the pool, and leave less of it for changed pages. This
  // shrinks the model's pool until its bgwriter writes as much as the captured one did.
  void fit_pool() {
    const double seen = (1 - kAgreement) * capture_.peak.bgwriter_writes.value_or(0);
    if (seen < kAgreement * peak_.pages) return;
    const double whole = *model_.pool_pages;
    model_.pool_pages = stats::bisect(whole / 8, whole, kAgreement, [&](double pages) {
      model_.pool_pages = pages;
      return run_model().cycle.mean().bgwriter.pages >= seen;
    });
  }

  // Adds changes that log no image if the capture has more page writes than the model explains.
  // That happens when reads set hint bits, for example.
  void add_unlogged_changes() {
    const database::DryRun dry = run_model();
    const double bulk = std::max(peak_.of_backends - dry.cycle.mean().of_backends().pages, 0.0);
    const double missing = peak_.pages - bulk - comparable_page_writes(dry);
    if (missing <= kAgreement * peak_.pages) return;
    const double commits = peak_.commits * peak_.interval;
    const double logged = model_.pages_changed_by(commits);
    set_changes(changes() * model_.head_share, model_.head_pages,
                changes() * (1 - model_.head_share) + missing,
                logged > 0 ? model_.tail_pages() : data_pages());
    model_.image_share = logged / model_.pages_changed_by(commits);
  }

  // Captured backend writes that evictions and vacuum do not explain are taken to be bulk writes.
  void add_bulk_writes() {
    const database::Cycle cycle = run_model().cycle;
    const double bulk = peak_.of_backends - cycle.mean().of_backends().pages;
    if (bulk <= 0) return;
    model_.bulk_pages_per_commit = bulk / peak_.commits;
    model_.copied_pages_per_commit = std::min(peak_.copied, bulk) / peak_.commits;
    // New pages are always adjacent, which sets a lower bound whatever the disk's counters showed.
    const double least = kMostNeighbours * std::min(peak_.copied / bulk, 1.0);
    model_.bulk_neighbours = is_more_demanding() ? least : kMostNeighbours;
    if (!capture_.burst_neighbours) return;
    const database::Writes others = cycle.unhinted(cycle.mean());
    const double operations =
        (1 - *capture_.burst_neighbours) * (bulk + others.pages) - others.operations;
    model_.bulk_neighbours = std::clamp(1 - operations / bulk, least, kMostNeighbours);
  }

  void fit_neighbours(double& neighbours) {
    if (!capture_.steady_neighbours) return;
    // The search is over the operations per page, 1 - neighbours, so that its relative precision
    // applies to the load on the disk.
    const double left = stats::bisect(1, 1 - kMostNeighbours, kAgreement, [&](double share) {
      neighbours = 1 - share;
      const database::Work work = run_model().cycle.mean();
      database::Writes hinted = work.checkpointer;
      hinted.add(work.bgwriter);
      return hinted.neighbours() <= *capture_.steady_neighbours;
    });
    neighbours = 1 - left;
  }

  void fit_reads() {
    const WorkloadRates& peak = capture_.peak;
    double reads = peak.page_reads.value_or(0);
    double bytes = peak.read_bytes.value_or(reads * kPageBytes);
    if (!is_more_demanding() && peak.least_page_reads < peak.page_reads && peak.least_page_reads) {
      bytes *= *peak.least_page_reads / reads;
      reads = *peak.least_page_reads;
    }
    reads = std::max(reads, bytes / kLargestOperationBytes);
    model_.page_reads_per_second = reads;
    if (reads == 0) return;
    model_.read_bytes = std::max<double>(bytes / reads, kPageBytes);
    // A transaction's buffer misses are assumed to reach the disk as often as other misses do.
    const double own = run_model().misses_per_commit;
    const double all = own + model_.other_misses_per_commit;
    model_.waited_reads_per_commit = all > 0 ? own * std::min(reads / peak_.commits / all, 1.0) : 0;
  }

  // Estimates how many updates log a second WAL record for their page. Each commit and each row
  // accounts for one record, and second records are among the rest. At most one per commit is
  // counted, because any more are probably index records.
  void count_second_records() {
    const WorkloadRates& peak = capture_.peak;
    if (!peak.wal_records || !peak.rows_changed || !peak.rows_inserted) return;
    const double rest =
        *peak.wal_records - peak_.commits - *peak.rows_changed - *peak.rows_inserted;
    model_.second_records_per_commit =
        std::clamp(rest, 0.0, std::min(*peak.rows_changed, peak_.commits)) / peak_.commits;
  }

  const Capture& capture_;
  Settings captured_settings_;
  Peak peak_;
  Assumption assumption_;
  DatabaseModel model_;
};

std::uint64_t in_whole_mib(double bytes) {
  constexpr double kMostBytes = 16000.0 * kGiB;
  return static_cast<std::uint64_t>(std::ceil(std::min(bytes, kMostBytes) / kMiB)) * kMiB;
}

}  // namespace

Settings settings_of(const Capture& capture) {
  Settings settings = capture.given_settings();
  const Peak seen(capture);
  const auto lacks = [&](const char* name) { return !capture.server_setting(name); };
  // The timeout is taken to be the captured interval. If the WAL forced checkpoints, they came
  // before the timeout, which is then taken to be at least the default.
  if (lacks("checkpoint_timeout")) {
    const bool were_forced = capture.checkpoints && capture.checkpoints->forced_by_wal > 0;
    settings.checkpoint_timeout = std::max<Seconds>(
        Seconds(std::ceil(seen.interval)), were_forced ? settings.checkpoint_timeout : 30s);
  }
  // max_wal_size must be large enough for checkpoints to be as far apart as they were captured.
  if (lacks("max_wal_size")) {
    const bool forced = Seconds(seen.interval) < settings.checkpoint_timeout - 1s;
    settings.max_wal_bytes =
        std::max(in_whole_mib(max_wal_bytes_for(seen.wal * seen.interval, settings)),
                 forced ? 0 : settings.max_wal_bytes);
  }
  // shared_buffers must be large enough to keep a page until a checkpoint writes it, which takes up
  // to two intervals.
  if (lacks("shared_buffers")) {
    const double pages = 2 * (seen.pages + capture.peak.page_reads.value_or(0)) * seen.interval;
    settings.shared_buffers_bytes =
        std::max(settings.shared_buffers_bytes, in_whole_mib(pages * kPageBytes));
  }
  return settings;
}

double new_pages_per_second(const Capture& capture) { return Peak(capture).new_pages; }

DatabaseModel fit(const Capture& capture, const Settings& settings, Assumption assumption) {
  return adapted_to(Fitter(capture, assumption).run(), settings_of(capture), settings);
}

}  // namespace walprobe::workload
