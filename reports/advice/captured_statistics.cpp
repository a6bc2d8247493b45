#include "reports/advice/captured_statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/advice/workload_model.hpp"
#include "reports/model/findings.hpp"
#include "wal/settings.hpp"

namespace walprobe::advice {
namespace {

// Running totals of every counter. An interval in which any counter was reset is left out.
class Counted {
 public:
  explicit Counted(std::span<const ServerSample> samples) {
    bool backends_reported = false;
    for (std::size_t at = 1; at < samples.size(); ++at) {
      const ServerSample& before = samples[at - 1];
      const ServerSample& after = samples[at];
      // A dropped database takes its counts with it.
      if (before.era != after.era || after.time <= before.time || after.commits < before.commits ||
          after.reads < before.reads || after.rows_changed < before.rows_changed) {
        ++gaps;
        continue;
      }
      ServerSample sum = sums_.back();
      sum.time += after.time - before.time;
      for (const auto counter : kCounters)
        sum.*counter += std::max(after.*counter - before.*counter, 0.0);
      for (const auto counter :
           {&ServerSample::wal_bytes, &ServerSample::wal_records, &ServerSample::images}) {
        if (after.*counter)
          sum.*counter =
              (sum.*counter).value_or(0) + *(after.*counter) - (before.*counter).value_or(0);
      }
      // Before version 16, backend writes are reported only while the checkpointer is awake, so the
      // first rise covers an unknown length of time.
      if (after.major < 16 && after.backend_writes > before.backend_writes &&
          !std::exchange(backends_reported, true))
        sum.backend_writes = sums_.back().backend_writes;
      sum.major = after.major;
      sum.standby = after.standby;
      sums_.push_back(sum);
    }
  }

  std::size_t last() const { return sums_.size() - 1; }
  Seconds time() const { return sums_.back().time; }
  // The first sample about `length` or more after `first`, or else the last sample.
  std::size_t after(std::size_t first, Seconds length) const {
    const auto found =
        std::ranges::lower_bound(sums_, sums_[first].time + 0.98 * length, {}, &ServerSample::time);
    return std::min(static_cast<std::size_t>(found - sums_.begin()), last());
  }
  double per_second(double ServerSample::* counter, std::size_t from, std::size_t to) const {
    return (sums_[to].*counter - sums_[from].*counter) /
           (sums_[to].time - sums_[from].time).count();
  }
  WorkloadRates rates(std::size_t from, std::size_t to, bool reads_are_timed) const;

  unsigned gaps = 0;

 private:
  static constexpr std::array kCounters{&ServerSample::transaction_ids,
                                        &ServerSample::commits,
                                        &ServerSample::rows_changed,
                                        &ServerSample::wal_position,
                                        &ServerSample::reads,
                                        &ServerSample::read_milliseconds,
                                        &ServerSample::checkpoint_writes,
                                        &ServerSample::background_writes,
                                        &ServerSample::backend_writes};
  std::vector<ServerSample> sums_{{}};
};

WorkloadRates Counted::rates(std::size_t from, std::size_t to, bool reads_are_timed) const {
  using Sample = ServerSample;
  // Quicker reads came from the kernel's cache, so at most one counts for each such stretch of
  // time.
  constexpr double kQuickestReadMilliseconds = 0.1;
  const Sample& end = sums_[to];
  const auto rate = [&](double Sample::* counter) { return per_second(counter, from, to); };
  const auto if_counted = [&](std::optional<double> Sample::* counter) -> std::optional<double> {
    if (!(end.*counter)) return std::nullopt;
    return (*(end.*counter) - (sums_[from].*counter).value_or(0)) /
           (end.time - sums_[from].time).count();
  };
  WorkloadRates rates{
      .wal_bytes = if_counted(&Sample::wal_bytes).value_or(rate(&Sample::wal_position)),
      .page_reads = rate(&Sample::reads),
      .images = if_counted(&Sample::images),
      .wal_records = if_counted(&Sample::wal_records)};
  // Transaction ids overcount write commits, because subtransactions and aborts take one too. The
  // commit counter overcounts them as well, so use the lower of the two.
  rates.commits = end.standby ? rate(&Sample::transaction_ids)
                              : std::min(rate(&Sample::transaction_ids), rate(&Sample::commits));
  if (!end.standby) rates.rows_changed = rate(&Sample::rows_changed);
  if (reads_are_timed)
    rates.page_reads =
        std::min(*rates.page_reads, rate(&Sample::read_milliseconds) / kQuickestReadMilliseconds);
  const double flushed = rate(&Sample::checkpoint_writes) + rate(&Sample::background_writes);
  double evicted = rate(&Sample::backend_writes);
  // Before version 16, backend writes include the pages that extend a table. Estimate those as all
  // pages written minus the pages with a full-page image, and leave them out.
  if (end.major < 16)
    evicted = std::clamp((evicted - flushed + rates.images.value_or(flushed)) / 2, 0.0, evicted);
  rates.page_writes = flushed + evicted;
  return rates;
}

// A checkpoint writes the work of the interval before it. Each full-page image stands for a page
// that a checkpoint will write.
WorkloadRates peak_of(const Counted& counted, Seconds interval, bool reads_are_timed) {
  const WorkloadRates mean = counted.rates(0, counted.last(), reads_are_timed);
  std::size_t busiest = 0;
  double most = -1;
  for (std::size_t first = 0; first == 0 || counted.after(first - 1, interval) < counted.last();
       ++first) {
    const WorkloadRates rates =
        counted.rates(first, counted.after(first, interval), reads_are_timed);
    const double busy = *rates.commits / std::max(*mean.commits, 1e-9) +
                        *rates.wal_bytes / std::max(*mean.wal_bytes, 1e-9);
    if (busy > most) std::tie(most, busiest) = std::pair(busy, first);
  }
  const std::size_t end = counted.after(busiest, interval);
  WorkloadRates peak = counted.rates(busiest, end, reads_are_timed);
  for (std::size_t first = busiest;
       first <= end && (first == busiest || counted.after(first - 1, interval) < counted.last());
       ++first)
    peak.page_writes =
        std::max(peak.page_writes,
                 counted.rates(first, counted.after(first, interval), reads_are_timed).page_writes);
  peak.page_writes = std::max(peak.page_writes, peak.images);
  return peak;
}

double peak_wal_position(const Counted& counted, Seconds interval) {
  double most = 0;
  for (std::size_t first = 0; first == 0 || counted.after(first - 1, interval) < counted.last();
       ++first)
    most = std::max(most, counted.per_second(&ServerSample::wal_position, first,
                                             counted.after(first, interval)));
  return most;
}

// Reads the control file, because the checkpoint counters include skipped and manual checkpoints.
// Returns the shortest interval that ended in a checkpoint forced by max_wal_size.
std::optional<Seconds> read_checkpoints(std::span<const ServerSample> samples,
                                        const Settings& settings, WorkloadFile& file) {
  const std::uint64_t most_segments = settings.max_wal_bytes / settings.wal_segment_bytes;
  const double segments = std::max(
      std::floor(static_cast<double>(most_segments) / (1 + settings.checkpoint_completion_target)),
      1.0);
  const double forcing_bytes = (segments - 1) * static_cast<double>(settings.wal_segment_bytes);
  CheckpointHistory& history = file.checkpoints.emplace();
  std::optional<Seconds> shortest;
  bool saw_whole = false;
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
    saw_whole |= *after.checkpoint_started + 1s >= samples.front().time;
    if (distance < forcing_bytes || gap + 1s >= settings.checkpoint_timeout) continue;
    ++history.forced_by_wal;
    shortest = std::min(shortest.value_or(Seconds::max()), std::max<Seconds>(gap, 1s));
  }
  if (!saw_whole) {
    file.findings.push_back(
        raised("no_whole_checkpoint",
               "the capture did not cover a whole checkpoint, so the WAL and page write rates may "
               "be far off",
               fmt::format("capture for --time {:.0f}s or more, while the server is busy",
                           2 * settings.checkpoint_timeout.count())));
  }
  return shortest;
}

}  // namespace

WorkloadFile workload_of(std::span<const ServerSample> samples, const ServerSettings& shown,
                         unsigned missed) {
  constexpr double kMostClients = 128;
  WorkloadFile file{.source = WorkloadSource::statistics};
  for (const auto& [name, value] : shown) file.server_settings.push_back({name, value});
  Settings settings;
  apply_server_settings(file, settings);
  const Counted counted(samples);
  if (counted.last() == 0)
    throw MeasureError(
        "no two consecutive samples of the server's statistics could be compared; capture for "
        "longer");

  const Seconds interval =
      read_checkpoints(samples, settings, file).value_or(settings.checkpoint_timeout);
  const bool reads_are_timed = file.server_setting("track_io_timing") == "on";
  file.peak = peak_of(counted, interval, reads_are_timed);
  file.mean = counted.rates(0, counted.last(), reads_are_timed);
  file.observed = counted.time();
  file.checkpoint_interval = interval;
  // On a slow disk, every connection may be waiting to commit. A standby's connections do not
  // write, so they say nothing about the number of clients.
  if (!samples.back().standby)
    file.clients = static_cast<unsigned>(std::clamp(
        std::ranges::max(samples, {}, &ServerSample::connections).connections, 1.0, kMostClients));

  if (counted.gaps + missed > 0) {
    file.findings.push_back(
        raised("capture_gaps",
               std::string("the capture has gaps: ") +
                   (counted.gaps > 0 ? "the server restarted or reset its statistics"
                                     : "the server did not always answer"),
               "the figures leave the gaps out; capture again if your peak fell in one"));
  }
  if (!reads_are_timed && file.peak.page_reads >= 10) {
    file.findings.push_back(raised(
        "reads_may_be_cached",
        "the page reads include hits in the kernel's page cache, but a replay sends every read to "
        "the disk",
        "turn track_io_timing on and capture again, or lower page_reads_per_second by hand"));
  }
  if (file.peak.commits == 0)
    file.findings.push_back(raised(
        "rate_unknown",
        "the server committed no writes during the capture, so there is no workload to replay",
        "capture while the server is busy"));
  advise_on(file, peak_wal_position(counted, interval));
  return file;
}

}  // namespace walprobe::advice
