#include "workload/window_rates.hpp"

#include <algorithm>

#include "database/model.hpp"
#include "wal/setting_values.hpp"

namespace walprobe::workload {
namespace {

// The statistics lag the LSN by about a second, so within a window the two may differ by this
// share.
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

// Disk I/O beyond the server's own is put down to other programs only if there is a lot of it. The
// file system's journal and delayed writeback explain a small excess.
OthersIo WindowRates::others() const {
  constexpr double kExplained = 0.25;
  constexpr double kFewBytes = 10 * kPageBytes;
  if (!on_host_) return {};
  const auto excess = [&](auto of_device, auto own, double more) {
    const double all = *counters_.rate(of_device, counters_.all());
    const double beyond = all - *counters_.rate(own, counters_.all()) - more;
    return beyond > kExplained * all + kFewBytes ? beyond : 0;
  };
  // Each WAL flush may also make the file system write its own metadata.
  const double flushes = counters_.rate(&ServerSample::wal_flushes, counters_.all()).value_or(0);
  return {excess(&ServerSample::device_bytes_read, &ServerSample::own_bytes_read, 0),
          excess(&ServerSample::device_bytes_written, &ServerSample::own_bytes_written,
                 last_.device_has_wal ? flushes * kPageBytes / 2 : 0)};
}

// Estimates the page writes per second of statements that are still running and so have reported
// none. It uses the kernel's counters on the server's host, and otherwise the statements' WAL.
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
  // Without the disk's counters the WAL is subtracted a second time, or the zeros that fill new WAL
  // segments would be mistaken for scattered page writes.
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
  // The window counts as a burst only if the disk wrote far more pages than were hinted. A smaller
  // difference may arise because the counters are read a moment apart.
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
  const double share_in_window = lsn < (1 - kReportingLag) * reported ? lsn / reported : 1;
  const auto of_window = [&](auto counter) -> std::optional<double> {
    const std::optional<double> rate = counters_.rate(counter, window);
    return rate ? std::optional(share_in_window * *rate) : std::nullopt;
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
  add_reads(window, share_in_window, rates);
  add_writes(window, last_.major < 16 ? 1 : share_in_window, rates);
  return rates;
}

// Estimates the commits that wrote. Transaction ids also count aborts and subtransactions, and the
// commit counter also counts read-only commits, so the lower of the two is used.
double WindowRates::transaction_ids(Window window) const {
  const double ids = counters_.rate(&ServerSample::transaction_ids, window);
  return last_.standby ? ids : std::min(ids, counters_.rate(&ServerSample::commits, window));
}

// Savepoints can inflate the count of transaction ids, so the WAL flushes set another limit. Every
// synchronous commit needs a flush, and only the sessions that were active can share one.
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

void WindowRates::add_reads(Window window, double share_in_window, WorkloadRates& rates) const {
  if (on_host_) {
    const double all_bytes = *counters_.rate(&ServerSample::device_bytes_read, window);
    const double all = *counters_.rate(&ServerSample::device_reads, window);
    rates.read_bytes = std::min(all_bytes, *counters_.rate(&ServerSample::own_bytes_read, window));
    rates.page_reads = rates.least_page_reads =
        others().bytes_read > 0 ? std::min(all, *rates.read_bytes / kPageBytes) : all;
    return;
  }
  // Blocks that are read without a buffer allocation pass through a ring buffer, as those of a
  // large scan or a vacuum do. The kernel reads ahead for them, so their read time does not show
  // how many came from the disk.
  constexpr double kPagesReadAhead = 16;
  const double blocks = share_in_window * counters_.rate(&ServerSample::reads, window);
  const double scanned =
      blocks > (1 + kReportingLag) * *rates.buffer_misses ? blocks - *rates.buffer_misses : 0;
  const auto set_reads = [&](double scattered) {
    rates.page_reads = scattered + scanned / kPagesReadAhead;
    if (scanned > 0) rates.read_bytes = (scattered + scanned) * kPageBytes;
  };
  set_reads(blocks - scanned);
  const double misses = *rates.page_reads;
  rates.least_page_reads = 0;
  if (capture_.server_setting("track_io_timing") != "on") return;
  // A read from a disk takes at least kQuickestMilliseconds, and a read from the cache takes less.
  // Few disks take longer than kSlowestMilliseconds. The total read time thus bounds the disk
  // reads.
  constexpr double kQuickestMilliseconds = 0.1;
  constexpr double kSlowestMilliseconds = 10;
  const double time = share_in_window * counters_.rate(&ServerSample::read_milliseconds, window);
  set_reads(std::min(blocks - scanned, time / kQuickestMilliseconds));
  rates.least_page_reads = std::clamp(
      (time - kQuickestMilliseconds * misses) / kSlowestMilliseconds, 0.0, *rates.page_reads);
}

void WindowRates::add_writes(Window window, double share_in_window, WorkloadRates& rates) const {
  rates.bgwriter_writes = counters_.rate(&ServerSample::background_writes, window);
  const double hinted =
      counters_.rate(&ServerSample::checkpoint_writes, window) + *rates.bgwriter_writes;
  double backends = share_in_window * counters_.rate(&ServerSample::backend_writes, window);
  // Before version 16, backend writes include each page that a table grew by, so those are
  // subtracted. If the growth is not known, it is taken to be half of the writes that have no
  // image, because each new page is counted twice.
  if (last_.major < 16)
    backends -= rates.new_pages.value_or(
        std::max(backends + hinted - rates.images.value_or(hinted), 0.0) / 2);
  if (const double unreported = unreported_wal(window, *rates.wal_bytes); unreported > 0)
    backends = std::max(backends, unreported_pages(unreported) - rates.new_pages.value_or(0));
  rates.backend_writes = std::max(backends, 0.0);
  rates.page_writes = hinted + *rates.backend_writes;
}

}  // namespace walprobe::workload
