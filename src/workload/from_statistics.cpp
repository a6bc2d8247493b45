#include "workload/from_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "workload/window_rates.hpp"

namespace walprobe::workload {
namespace {

// The busiest window is the one that asks the most operations of a disk, counting commits, pages of
// WAL and reads.
Window busiest_of(const WindowRates& rates, std::span<const Window> windows) {
  return std::ranges::max(windows, {}, [&](Window window) {
    const WorkloadRates work = rates.in(window);
    return *work.commits + *work.wal_bytes / kPageBytes + *work.page_reads;
  });
}

// The rates of the busiest window. A checkpoint writes the pages that were changed in the interval
// before it, so page writes lag the load. They are therefore taken from whichever window has the
// most, among those that start within the busiest one.
WorkloadRates peak_of(const WindowRates& rates, std::span<const Window> windows, Window busiest) {
  WorkloadRates peak = rates.in(busiest);
  for (const Window window : windows) {
    if (window.from <= busiest.from || window.from > busiest.to) continue;
    const WorkloadRates later = rates.in(window);
    if (later.page_writes <= peak.page_writes) continue;
    peak.page_writes = later.page_writes;
    peak.bgwriter_writes = later.bgwriter_writes;
    peak.backend_writes = later.backend_writes;
  }
  // Each image means that a page will be written, so there are at least that many page writes.
  peak.page_writes = std::max(peak.page_writes, peak.images);
  return peak;
}

// The start times of the checkpoints. The control file gives them only to the second, so each is
// narrowed down to the two samples between which the LSN passed the redo point.
std::vector<Seconds> checkpoint_starts(std::span<const ServerSample> samples) {
  std::vector<Seconds> starts;
  std::optional<double> last_redo;
  for (const ServerSample& sample : samples) {
    if (!sample.redo_position ||
        std::exchange(last_redo, sample.redo_position) == sample.redo_position)
      continue;
    const auto passed =
        std::ranges::upper_bound(samples, *sample.redo_position, {}, &ServerSample::wal_position);
    Seconds start = *sample.checkpoint_started;
    if (passed != samples.begin() && passed != samples.end())
      start = std::min<Seconds>(std::max<Seconds>(start, passed[-1].time), passed->time - 1ms);
    starts.push_back(start);
  }
  std::ranges::sort(starts);
  return starts;
}

// The rate of images in each tenth of the checkpoint interval, or nothing unless every tenth was
// seen. Images are divided by WAL records, which are reported at the same moments and follow the
// load. That cancels out both uneven reporting and changes of load.
std::vector<double> image_curve_of(const Counters& counters, Window window, Seconds interval,
                                   const std::vector<Seconds>& starts) {
  constexpr std::size_t kParts = 10;
  std::vector<double> images(kParts);
  std::vector<double> records(kParts);
  for (std::size_t at = window.from; at < window.to; ++at) {
    const Seconds end = counters.sample(at + 1).time;
    const auto later = std::ranges::lower_bound(starts, end);
    if (later == starts.begin() || !counters.rate(&ServerSample::images, {at, at + 1})) continue;
    // The control file does not show the checkpoint that is still running.
    const double cycles = (end - later[-1]) / interval;
    const double phase = later == starts.end() ? cycles - std::floor(cycles) : cycles;
    const std::size_t part = std::min(static_cast<std::size_t>(phase * kParts), kParts - 1);
    images[part] += *counters.rate(&ServerSample::images, {at, at + 1});
    records[part] += counters.rate(&ServerSample::wal_records, {at, at + 1}).value_or(0);
  }
  if (std::ranges::count(records, 0) > 0) return {};
  const double usual = *counters.rate(&ServerSample::wal_records, window);
  std::ranges::transform(images, records, images.begin(),
                         [&](double some, double among) { return some / among * usual; });
  return images;
}

// Reads the control file, because the checkpoint counters include skipped and manual checkpoints.
// Returns the shortest interval that ended in a checkpoint forced by max_wal_size.
std::optional<Seconds> read_checkpoints(std::span<const ServerSample> samples,
                                        const Settings& settings, Sampled& sampled) {
  const double forcing_bytes =
      forcing_wal_bytes(settings) - static_cast<double>(settings.wal_segment_bytes) / 2;
  CheckpointHistory& history = sampled.capture.checkpoints.emplace();
  std::optional<Seconds> shortest;
  for (std::size_t at = 1; at < samples.size(); ++at) {
    const ServerSample& before = samples[at - 1];
    const ServerSample& after = samples[at];
    if (before.era == after.era && after.sync_milliseconds > before.sync_milliseconds)
      history.longest_sync =
          std::max(history.longest_sync.value_or(0s),
                   Seconds((after.sync_milliseconds - before.sync_milliseconds) / 1000));
    if (!before.redo_position || !(after.redo_position > before.redo_position)) continue;
    const double distance = *after.redo_position - *before.redo_position;
    const Seconds gap = *after.checkpoint_started - *before.checkpoint_started;
    ++history.count;
    history.largest_distance_bytes =
        std::max(history.largest_distance_bytes.value_or(0), static_cast<std::uint64_t>(distance));
    sampled.saw_whole_checkpoint |= *after.checkpoint_started + 1s >= samples.front().time;
    if (distance < forcing_bytes || gap + 1s >= settings.checkpoint_timeout) continue;
    ++history.forced_by_wal;
    shortest = std::min(shortest.value_or(Seconds::max()), std::max<Seconds>(gap, 1s));
  }
  return shortest;
}

}  // namespace

Sampled from_statistics(std::span<const ServerSample> samples, const ServerSettings& shown) {
  constexpr double kMostClients = 128;
  Sampled sampled;
  Capture& capture = sampled.capture;
  capture.source = WorkloadSource::statistics;
  for (const auto& [name, value] : shown) capture.server_settings.push_back({name, value});
  const Settings settings = capture.given_settings();
  const Counters counters(samples);
  if (counters.all().to == 0)
    throw MeasureError(
        "too few samples of the server's statistics, or the statistics were reset between them; "
        "capture for longer");
  capture.server_major = samples.front().major;

  const Seconds interval =
      read_checkpoints(samples, settings, sampled).value_or(settings.checkpoint_timeout);
  const WindowRates rates(counters, capture);
  const std::vector<Window> windows = counters.windows(interval);
  const Window busiest = busiest_of(rates, windows);
  capture.peak = peak_of(rates, windows, busiest);
  capture.mean = rates.in(counters.all());
  capture.observed = counters.time(counters.all());
  capture.checkpoint_interval = interval;
  capture.image_curve = image_curve_of(counters, busiest, interval, checkpoint_starts(samples));
  capture.data_bytes = std::ranges::max(samples, {}, &ServerSample::data_bytes).data_bytes;
  rates.add_neighbours(capture);
  // On a slow disk, every connection may be waiting to commit. A standby's connections do not
  // write, so they say nothing about the number of clients.
  if (!samples.back().standby)
    capture.clients = static_cast<unsigned>(std::clamp(
        std::ranges::max(samples, {}, &ServerSample::connections).connections, 1.0, kMostClients));

  for (const Window window : windows)
    sampled.wal_position_per_second = std::max(sampled.wal_position_per_second,
                                               counters.rate(&ServerSample::wal_position, window));
  sampled.gaps = counters.gaps();
  sampled.on_host = rates.is_on_host();
  sampled.others = rates.others();
  // A manual checkpoint ends early, and shows nothing of what a whole interval writes.
  sampled.saw_whole_checkpoint &=
      *capture.observed >= settings.checkpoint_completion_target * interval;
  sampled.transaction_ids_per_second = rates.transaction_ids(busiest);
  const double wal = *capture.peak.wal_bytes;
  if (wal > 0) sampled.unreported_wal_share = rates.unreported_wal(busiest, wal) / wal;
  return sampled;
}

}  // namespace walprobe::workload
