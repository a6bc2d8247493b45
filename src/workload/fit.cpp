#include "workload/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "database/dry_run.hpp"
#include "stats/search.hpp"

namespace walprobe::workload {
namespace {

// For the data's size where that is not known: so many pages that none is changed twice.
constexpr double kEndlessPages = 1e12;
// Captured and played figures within this share of each other count as the same.
constexpr double kAgreement = 0.05;

// The peak, with every figure that the capture lacks filled in. The rates are per second.
struct Peak {
  explicit Peak(const Capture& capture, Reading reading = Reading::dearer) {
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
    // A page that is written with no image is new, if there is the WAL to fill half of it.
    new_pages = peak.new_pages.value_or(
        std::min(pages - std::min(images.value_or(pages), pages), 2 * wal / kPageBytes));
    // A bulk load writes its new pages itself. The others pass through the pool.
    if (reading == Reading::cheaper && !peak.backend_writes &&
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
  double copied;
  double changed;  // Old pages, each counted once in an interval.
};

class Fitter {
 public:
  Fitter(const Capture& capture, Reading reading)
      : capture_(capture), own_(settings_of(capture)), seen_(capture, reading), reading_(reading) {}

  DatabaseModel run() {
    take_figures();
    spread_changes(data_pages());
    fit_misses();
    fit_pool();
    add_unlogged_changes();
    add_bulk_writes();
    // A checkpoint sorts its pages. Evictions get only the merging that it cannot account for.
    fit_neighbours(model_.neighbours);
    if (model_.neighbours > kMostNeighbours - 0.01) fit_neighbours(model_.evicted_neighbours);
    take_reads();
    count_second_records();
    const database::DryRun played = play();
    model_.played_wal_bytes_per_second = played.cycle.wal_bytes(played.cycle.mean());
    model_.played_page_writes_per_second = comparable_page_writes(played);
    return model_;
  }

 private:
  database::DryRun play() const { return database::dry_run(model_, own_, seen_.commits); }
  bool is_dearer() const { return reading_ == Reading::dearer; }
  double data_pages() const { return model_.data_pages.value_or(kEndlessPages); }
  double changes() const { return model_.pages_per_commit * seen_.commits; }

  // A capture may fall between two vacuums, so the fit counts no more of one than could be seen.
  double comparable_page_writes(const database::DryRun& played) const {
    const database::Work work = played.cycle.mean();
    return work.page_writes() -
           std::clamp(work.of_backends().pages - seen_.of_backends, 0.0, work.vacuumed);
  }

  void take_figures() {
    constexpr double kUsualRecordBytes = 60;
    // What pgbench and the server take for a short transaction on a local socket.
    constexpr Micros kClientTime = 360us;
    const double of_records = std::max(seen_.commits * kLeastCommitBytes,
                                       capture_.peak.wal_records.value_or(0) * kUsualRecordBytes);
    const bool shows_images = seen_.has_images && seen_.changed > 0;
    const double image_bytes =
        shows_images ? std::clamp((seen_.wal - of_records) / seen_.changed, 0.0, kUsualImageBytes)
                     : kUsualImageBytes;
    model_ = {.source = name(capture_.source == WorkloadSource::built_in ? WorkloadSource::file
                                                                         : capture_.source),
              .commits_per_second = seen_.commits,
              .wal_bytes_per_second = seen_.wal,
              .page_writes_per_second = seen_.pages,
              .clients = capture_.clients.value_or(DatabaseModel{}.clients),
              .client_time = kClientTime,
              // While it is fitted, its checkpoints come when they were seen to.
              .checkpoint_interval = Seconds(seen_.interval),
              .record_bytes_per_commit =
                  (seen_.wal - (shows_images ? seen_.changed * image_bytes : 0)) / seen_.commits,
              .image_bytes = image_bytes,
              .new_pages_per_commit = std::max(seen_.new_pages - seen_.copied, 0.0) / seen_.commits,
              .pool_pages = static_cast<double>(own_.shared_buffers_bytes) / kPageBytes};
    model_.data_files = capture_.data_files;
    model_.redo_bytes_per_cpu_second = capture_.redo_bytes_per_cpu_second;
    if (capture_.data_bytes) model_.data_pages = *capture_.data_bytes / kPageBytes;
  }

  // The mean of the curve between two shares of the interval, scaled to the peak's figure.
  double images_between(double from, double to) const {
    const std::vector<double>& curve = capture_.image_curve;
    const double all = std::accumulate(curve.begin(), curve.end(), 0.0);
    if (all == 0) return seen_.changed;
    double sum = 0;
    const auto parts = static_cast<double>(curve.size());
    for (double start = 0; const double images : curve) {
      sum +=
          images * std::max(std::min(start + 1, to * parts) - std::max(start, from * parts), 0.0);
      ++start;
    }
    return seen_.changed * sum / all / (to - from);
  }

  void set_changes(double head_rate, double head_pages, double tail_rate, double tail_pages) {
    model_.pages_per_commit = (head_rate + tail_rate) / seen_.commits;
    model_.head_share = head_rate > 0 ? head_rate / (head_rate + tail_rate) : 0;
    model_.head_pages = head_pages;
    model_.hot_pages = head_pages + std::max(tail_pages, 1.0);
  }

  // The tail is as wide as it may be, and gives the images that still came in the interval's last
  // third. The head gives the rest.
  void spread_changes(double widest) {
    constexpr double kLate = 2.0 / 3;
    constexpr double kEarly = 0.1;
    const double time = seen_.interval;
    const double distinct = seen_.changed * time;
    if (distinct == 0) return;
    widest = std::max(widest, distinct);
    if (!is_dearer()) return spread_evenly(distinct, widest);
    const auto by = [&](double rate, double share) {
      return pages_hit(rate * time * share, widest);
    };
    const double late = images_between(kLate, 1) * time * (1 - kLate);
    // A tail that is changed faster than this is used up before the interval's end.
    const double tail = stats::bisect(1e-9, widest / time, 1e-3, [&](double rate) {
      return by(rate, 1) - by(rate, kLate) <= late && by(rate, 1) <= distinct;
    });
    const double head = std::max(distinct - by(tail, 1), 1e-3);
    const double early = images_between(0, kEarly) * time * kEarly - by(tail, kEarly);
    // Each page of the head is changed three times an interval at least, or it would be tail.
    const double times = std::max(-std::log1p(-std::clamp(early / head, 0.0, 0.99)) / kEarly, 3.0);
    set_changes(times * head / time, head, tail, widest - head);
  }

  // One evenly used set, as small as the figures allow.
  void spread_evenly(double distinct, double widest) {
    const double first = capture_.image_curve.empty()
                             ? capture_.peak.rows_changed.value_or(seen_.commits)
                             : images_between(0, 0.1);
    const double rate = std::max(first, seen_.changed);
    set_changes(0, 0, rate, stats::bisect(distinct, widest, 1e-3, [&](double pages) {
                  return pages_hit(rate * seen_.interval, pages) <= distinct;
                }));
  }

  // A tail that seldom misses the pool cannot be much wider than the pool.
  void fit_misses() {
    const WorkloadRates& peak = capture_.peak;
    const double misses =
        peak.buffer_misses
            ? std::max(*peak.buffer_misses - model_.new_pages_per_commit * seen_.commits, 0.0)
            : peak.page_reads.value_or(0);
    const double tail_rate = changes() * (1 - model_.head_share);
    if (peak.buffer_misses && misses < tail_rate)
      spread_changes(std::min(data_pages(), *model_.pool_pages / (1 - misses / tail_rate)));
    model_.other_misses_per_commit =
        std::max(misses / seen_.commits - play().misses_per_commit, 0.0);
  }

  // Pages that are read often stay in the pool, and leave less of it to the others. The bgwriter's
  // work shows how much less.
  void fit_pool() {
    const double seen = (1 - kAgreement) * capture_.peak.bgwriter_writes.value_or(0);
    if (seen < kAgreement * seen_.pages) return;
    const double whole = *model_.pool_pages;
    model_.pool_pages = stats::bisect(whole / 8, whole, kAgreement, [&](double pages) {
      model_.pool_pages = pages;
      return play().cycle.mean().bgwriter.pages >= seen;
    });
  }

  // More pages were written than have images, as when reads set hint bits.
  void add_unlogged_changes() {
    const database::DryRun played = play();
    const double bulk = std::max(seen_.of_backends - played.cycle.mean().of_backends().pages, 0.0);
    const double missing = seen_.pages - bulk - comparable_page_writes(played);
    if (missing <= kAgreement * seen_.pages) return;
    const double commits = seen_.commits * seen_.interval;
    const double logged = model_.pages_changed_by(commits);
    set_changes(changes() * model_.head_share, model_.head_pages,
                changes() * (1 - model_.head_share) + missing,
                logged > 0 ? model_.tail_pages() : data_pages());
    model_.image_share = logged / model_.pages_changed_by(commits);
  }

  // What the backends wrote, and the pool did not make them write.
  void add_bulk_writes() {
    const database::Cycle cycle = play().cycle;
    const double bulk = seen_.of_backends - cycle.mean().of_backends().pages;
    if (bulk <= 0) return;
    model_.bulk_pages_per_commit = bulk / seen_.commits;
    model_.copied_pages_per_commit = std::min(seen_.copied, bulk) / seen_.commits;
    // New pages are neighbours, whatever else the disk was seen to do.
    const double least = kMostNeighbours * std::min(seen_.copied / bulk, 1.0);
    model_.bulk_neighbours = is_dearer() ? least : kMostNeighbours;
    if (!capture_.burst_neighbours) return;
    const database::Writes others = cycle.unhinted(cycle.mean());
    const double operations =
        (1 - *capture_.burst_neighbours) * (bulk + others.pages) - others.operations;
    model_.bulk_neighbours = std::clamp(1 - operations / bulk, least, kMostNeighbours);
  }

  void fit_neighbours(double& neighbours) {
    if (!capture_.steady_neighbours) return;
    // By the operations that are left for each page.
    const double left = stats::bisect(1, 1 - kMostNeighbours, kAgreement, [&](double share) {
      neighbours = 1 - share;
      const database::Work work = play().cycle.mean();
      database::Writes hinted = work.checkpointer;
      hinted.add(work.bgwriter);
      return hinted.neighbours() <= *capture_.steady_neighbours;
    });
    neighbours = 1 - left;
  }

  void take_reads() {
    const WorkloadRates& peak = capture_.peak;
    double reads = peak.page_reads.value_or(0);
    double bytes = peak.read_bytes.value_or(reads * kPageBytes);
    if (!is_dearer() && peak.least_page_reads < peak.page_reads && peak.least_page_reads) {
      bytes *= *peak.least_page_reads / reads;
      reads = *peak.least_page_reads;
    }
    reads = std::max(reads, bytes / kLargestOperationBytes);
    model_.page_reads_per_second = reads;
    if (reads == 0) return;
    model_.read_bytes = std::max<double>(bytes / reads, kPageBytes);
    // A transaction's own misses reach the disk as often as any others do.
    const double own = play().misses_per_commit;
    const double all = own + model_.other_misses_per_commit;
    model_.waited_reads_per_commit = all > 0 ? own * std::min(reads / seen_.commits / all, 1.0) : 0;
  }

  // Each commit and each row takes one record. Of the rest, an update may have one for its own
  // page. Any more than one for each commit are likelier to be those of indexes.
  void count_second_records() {
    const WorkloadRates& peak = capture_.peak;
    if (!peak.wal_records || !peak.rows_changed || !peak.rows_inserted) return;
    const double rest =
        *peak.wal_records - seen_.commits - *peak.rows_changed - *peak.rows_inserted;
    model_.second_records_per_commit =
        std::clamp(rest, 0.0, std::min(*peak.rows_changed, seen_.commits)) / seen_.commits;
  }

  const Capture& capture_;
  Settings own_;
  Peak seen_;
  Reading reading_;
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
  // Checkpoints that the WAL forced came before the timeout, which is then taken to be the default.
  if (lacks("checkpoint_timeout")) {
    const bool were_forced = capture.checkpoints && capture.checkpoints->forced_by_wal > 0;
    settings.checkpoint_timeout = std::max<Seconds>(
        Seconds(std::ceil(seen.interval)), were_forced ? settings.checkpoint_timeout : 30s);
  }
  // The least that lets the checkpoints be as far apart as they were.
  if (lacks("max_wal_size")) {
    const bool forced = Seconds(seen.interval) < settings.checkpoint_timeout - 1s;
    settings.max_wal_bytes =
        std::max(in_whole_mib(max_wal_bytes_for(seen.wal * seen.interval, settings)),
                 forced ? 0 : settings.max_wal_bytes);
  }
  // The least that holds a page until its checkpoint writes it, which is up to two intervals.
  if (lacks("shared_buffers")) {
    const double pages = 2 * (seen.pages + capture.peak.page_reads.value_or(0)) * seen.interval;
    settings.shared_buffers_bytes =
        std::max(settings.shared_buffers_bytes, in_whole_mib(pages * kPageBytes));
  }
  return settings;
}

double new_pages_per_second(const Capture& capture) { return Peak(capture).new_pages; }

DatabaseModel fit(const Capture& capture, const Settings& settings, Reading reading) {
  return moved_to(Fitter(capture, reading).run(), settings_of(capture), settings);
}

}  // namespace walprobe::workload
