#include "workload/window_rates.hpp"

#include <algorithm>

#include "database/model.hpp"
#include "wal/setting_values.hpp"

namespace walprobe::workload {
namespace {

// The statistics lag the LSN by a second or so, which makes this much difference in a window.
constexpr double kReportingLag = 0.1;

}  // namespace

WindowRates::WindowRates(const Counters& counters, const Capture& capture)
    : counters_(counters), capture_(capture), last_(counters.sample(counters.all().to)) {
  if (const auto timeout = capture.server_setting("archive_timeout"); timeout && timeout != "0")
    most_padding_ = static_cast<double>(capture.given_settings().wal_segment_bytes) /
                    read_time({"archive_timeout", *timeout}, 1s, {1s, Seconds::max()}).count();
  for (std::size_t at = 0; at <= counters.all().to; ++at)
    on_host_ &= counters.sample(at).own_bytes_read && counters.sample(at).device_reads;
  if (!on_host_ || !last_.wal_flushes || others().bytes_written > 0) return;
  for (std::size_t at = 0; at < counters.all().to; ++at) add_disk_writes({at, at + 1});
}

// The file system's journal and the kernel's delays explain a small excess.
OthersIo WindowRates::others() const {
  constexpr double kExplained = 0.25;
  constexpr double kFewBytes = 10 * kPageBytes;
  if (!on_host_) return {};
  const auto excess = [&](auto of_device, auto own, double more) {
    const double all = *counters_.rate(of_device, counters_.all());
    const double beyond = all - *counters_.rate(own, counters_.all()) - more;
    return beyond > kExplained * all + kFewBytes ? beyond : 0;
  };
  // Each flush may write the file system's own record of it.
  const double flushes = counters_.rate(&ServerSample::wal_flushes, counters_.all()).value_or(0);
  return {excess(&ServerSample::device_bytes_read, &ServerSample::own_bytes_read, 0),
          excess(&ServerSample::device_bytes_written, &ServerSample::own_bytes_written,
                 last_.device_has_wal ? flushes * kPageBytes / 2 : 0)};
}

// The pages a second of statements that have reported none, going by their WAL or by the kernel.
double WindowRates::unreported_pages(double wal_bytes) const {
  const double by_wal = wal_bytes / kPageBytes;
  if (!on_host_) return by_wal;
  const auto rate = [&](auto counter) {
    return std::optional(counters_.rate(counter, counters_.all())).value_or(0);
  };
  const double wal_pages = rate(&ServerSample::wal_position) / kPageBytes;
  const double written = rate(&ServerSample::own_bytes_written) / kPageBytes - wal_pages -
                         rate(&ServerSample::wal_flushes) - rate(&ServerSample::checkpoint_writes) -
                         rate(&ServerSample::background_writes);
  // Without the disk's counters, the zeros of new WAL segments would pass for scattered pages.
  if (steady_.pages + bursts_.pages == 0) return std::max(by_wal, written - wal_pages);
  return std::min(written,
                  (bursts_.pages - bursts_.hinted_pages) / counters_.time(counters_.all()).count());
}

void WindowRates::add_disk_writes(Window window) {
  const auto count = [&](auto counter) {
    return std::optional(counters_.rate(counter, window)).value_or(0) *
           counters_.time(window).count();
  };
  // Each flush writes again the page that the last one ended in.
  const double flushes = last_.device_has_wal ? count(&ServerSample::wal_flushes) : 0;
  const double wal_pages =
      last_.device_has_wal ? count(&ServerSample::wal_position) / kPageBytes + flushes : 0;
  const double pages = count(&ServerSample::device_bytes_written) / kPageBytes - wal_pages;
  const double hinted =
      count(&ServerSample::checkpoint_writes) + count(&ServerSample::background_writes);
  // Counters that are read a moment apart differ by less than this.
  DiskWrites& sum = pages - hinted > (hinted + wal_pages) / 2 ? bursts_ : steady_;
  sum.pages += pages;
  sum.operations += count(&ServerSample::device_writes) - flushes;
  sum.hinted_pages += hinted;
}

void WindowRates::add_neighbours(Capture& capture) const {
  const auto share = [](double operations, double pages) {
    return pages > 0 ? std::optional(std::clamp(1 - operations / pages, 0.0, kMostNeighbours))
                     : std::nullopt;
  };
  capture.steady_neighbours = share(steady_.operations, steady_.hinted_pages);
  const double of_hinted = bursts_.hinted_pages * (1 - capture.steady_neighbours.value_or(0));
  capture.burst_neighbours =
      share(bursts_.operations - of_hinted, bursts_.pages - bursts_.hinted_pages);
}

WorkloadRates WindowRates::in(Window window) const {
  // A statement reports all its work when it ends, however long ago that began. The LSN moves as
  // the work is done, so it shows how much of what was reported belongs to this window.
  const double lsn = counters_.rate(&ServerSample::wal_position, window);
  const double reported = counters_.rate(&ServerSample::wal_bytes, window).value_or(lsn);
  const double timely = lsn < (1 - kReportingLag) * reported ? lsn / reported : 1;
  const auto of_window = [&](auto counter) -> std::optional<double> {
    const std::optional<double> rate = counters_.rate(counter, window);
    return rate ? std::optional(timely * *rate) : std::nullopt;
  };
  WorkloadRates rates{.commits = commits(window),
                      .wal_bytes = std::max(std::min(reported, lsn), lsn - most_padding_),
                      .images = of_window(&ServerSample::images),
                      .wal_records = of_window(&ServerSample::wal_records),
                      .buffer_misses = counters_.rate(&ServerSample::allocations, window)};
  if (!last_.standby) {
    rates.rows_changed = of_window(&ServerSample::rows_changed);
    rates.rows_inserted = of_window(&ServerSample::rows_inserted);
  }
  if (const auto bytes = counters_.rate(&ServerSample::data_bytes, window))
    rates.new_pages = *bytes / kPageBytes;
  add_reads(window, timely, rates);
  add_writes(window, last_.major < 16 ? 1 : timely, rates);
  return rates;
}

// The commit counter has the read-only ones too, so each of the two limits the other.
double WindowRates::transaction_ids(Window window) const {
  const double ids = counters_.rate(&ServerSample::transaction_ids, window);
  return last_.standby ? ids : std::min(ids, counters_.rate(&ServerSample::commits, window));
}

// A commit that waits has a flush, which it shares with no more sessions than were at work.
double WindowRates::commits(Window window) const {
  const double ids = transaction_ids(window);
  const auto flushes = counters_.rate(&ServerSample::wal_flushes, window);
  const auto active = counters_.rate(&ServerSample::active_milliseconds, window);
  if (!(flushes > 0) || !active || capture_.server_setting("synchronous_commit") == "off")
    return ids;
  const double most = *flushes * (1 + *active / 1000);
  return most < (1 - kReportingLag) * ids ? most : ids;
}

double WindowRates::unreported_wal(Window window, double wal_bytes) const {
  const double missing =
      wal_bytes - counters_.rate(&ServerSample::wal_bytes, window).value_or(wal_bytes);
  return missing > kReportingLag * wal_bytes ? missing : 0;
}

void WindowRates::add_reads(Window window, double timely, WorkloadRates& rates) const {
  if (on_host_) {
    const double all_bytes = *counters_.rate(&ServerSample::device_bytes_read, window);
    const double all = *counters_.rate(&ServerSample::device_reads, window);
    rates.read_bytes = std::min(all_bytes, *counters_.rate(&ServerSample::own_bytes_read, window));
    rates.page_reads = rates.least_page_reads =
        others().bytes_read > 0 ? std::min(all, *rates.read_bytes / kPageBytes) : all;
    return;
  }
  // What enters no buffer of the pool passes through a ring, as a large scan or a vacuum does. The
  // kernel reads ahead of those, so their waits say nothing of how much came from the disk.
  constexpr double kPagesReadAhead = 16;
  const double blocks = timely * counters_.rate(&ServerSample::reads, window);
  const double scanned =
      blocks > (1 + kReportingLag) * *rates.buffer_misses ? blocks - *rates.buffer_misses : 0;
  const auto play = [&](double scattered) {
    rates.page_reads = scattered + scanned / kPagesReadAhead;
    if (scanned > 0) rates.read_bytes = (scattered + scanned) * kPageBytes;
  };
  play(blocks - scanned);
  const double misses = *rates.page_reads;
  rates.least_page_reads = 0;
  if (capture_.server_setting("track_io_timing") != "on") return;
  // No disk reads faster than the first, and no cache is slower. Few disks are slower than the
  // second.
  constexpr double kQuickestMilliseconds = 0.1;
  constexpr double kSlowestMilliseconds = 10;
  const double time = timely * counters_.rate(&ServerSample::read_milliseconds, window);
  play(std::min(blocks - scanned, time / kQuickestMilliseconds));
  rates.least_page_reads = std::clamp(
      (time - kQuickestMilliseconds * misses) / kSlowestMilliseconds, 0.0, *rates.page_reads);
}

void WindowRates::add_writes(Window window, double timely, WorkloadRates& rates) const {
  rates.bgwriter_writes = counters_.rate(&ServerSample::background_writes, window);
  const double hinted =
      counters_.rate(&ServerSample::checkpoint_writes, window) + *rates.bgwriter_writes;
  double backends = timely * counters_.rate(&ServerSample::backend_writes, window);
  // Before version 16 they include each page that a table grew by. If those are not known, they
  // are the pages that were written and have no image.
  if (last_.major < 16)
    backends -= rates.new_pages.value_or(
        std::max(backends + hinted - rates.images.value_or(hinted), 0.0) / 2);
  if (const double unreported = unreported_wal(window, *rates.wal_bytes); unreported > 0)
    backends = std::max(backends, unreported_pages(unreported) - rates.new_pages.value_or(0));
  rates.backend_writes = std::max(backends, 0.0);
  rates.page_writes = hinted + *rates.backend_writes;
}

}  // namespace walprobe::workload
