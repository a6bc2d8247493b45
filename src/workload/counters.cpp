#include "workload/counters.hpp"

#include <algorithm>
#include <array>

namespace walprobe::workload {
namespace {

using Sample = ServerSample;

constexpr std::array kAlwaysCounted{
    &Sample::transaction_ids,   &Sample::commits,           &Sample::rows_changed,
    &Sample::rows_inserted,     &Sample::wal_position,      &Sample::reads,
    &Sample::read_milliseconds, &Sample::checkpoint_writes, &Sample::background_writes,
    &Sample::backend_writes,    &Sample::allocations};
constexpr std::array kSometimesCounted{
    &Sample::wal_bytes,         &Sample::wal_records,         &Sample::images,
    &Sample::wal_flushes,       &Sample::active_milliseconds, &Sample::device_reads,
    &Sample::device_bytes_read, &Sample::device_writes,       &Sample::device_bytes_written,
    &Sample::own_bytes_read,    &Sample::own_bytes_written};

struct KnownTotal {
  std::size_t position;
  double total;
};

// Interpolates a total that is known only at some samples. The total rises evenly between known
// values, and at their mean rate before the first and after the last.
std::vector<double> interpolated(std::span<const Sample> sums, std::span<const KnownTotal> known) {
  std::vector<double> totals(sums.size());
  if (known.size() < 2) return totals;
  const auto slope = [&](const KnownTotal& one, const KnownTotal& other) {
    return (other.total - one.total) /
           (sums[other.position].time - sums[one.position].time).count();
  };
  for (std::size_t at = 1, next = 0; at < sums.size(); ++at) {
    while (next < known.size() && known[next].position < at) ++next;
    const double rate = next == 0 || next == known.size() ? slope(known.front(), known.back())
                                                          : slope(known[next - 1], known[next]);
    totals[at] = totals[at - 1] + rate * (sums[at].time - sums[at - 1].time).count();
  }
  return totals;
}

}  // namespace

Counters::Counters(std::span<const ServerSample> samples) : samples_{samples.data()} {
  for (std::size_t at = 1; at < samples.size(); ++at) add(samples[at - 1], samples[at]);
  if (sums_.size() < 2) return;
  if (samples.back().major < 16) spread_backend_writes();
  add_growth();
}

void Counters::add(const ServerSample& before, const ServerSample& after) {
  // An interval is skipped if the counters were reset or went down. They go down when a database is
  // dropped, because its counts leave the sums.
  if (before.era != after.era || after.time <= before.time || after.commits < before.commits ||
      after.reads < before.reads || after.rows_changed < before.rows_changed) {
    ++gaps_;
    return;
  }
  Sample sum = sums_.back();
  sum.time += after.time - before.time;
  for (const auto counter : kAlwaysCounted)
    sum.*counter += std::max(after.*counter - before.*counter, 0.0);
  for (const auto counter : kSometimesCounted) {
    if (after.*counter && before.*counter)
      sum.*counter =
          (sum.*counter).value_or(0) + std::max(*(after.*counter) - *(before.*counter), 0.0);
  }
  sums_.push_back(sum);
  samples_.push_back(&after);
}

// Before version 16, backend writes are reported only while the checkpointer is awake. They arrive
// in lumps, and the first lump covers an unknown time, so they are spread out evenly.
void Counters::spread_backend_writes() {
  std::vector<KnownTotal> rises;
  for (std::size_t at = 1; at < sums_.size(); ++at) {
    if (sums_[at].backend_writes > sums_[at - 1].backend_writes)
      rises.push_back({at, sums_[at].backend_writes});
  }
  for (std::size_t at = 0; const double total : interpolated(sums_, rises))
    sums_[at++].backend_writes = total;
}

// Makes the running total of `data_bytes` count how much the tables grew. A fall in size counts as
// no growth, so that dropped tables do not cancel the growth of other intervals.
void Counters::add_growth() {
  std::vector<KnownTotal> sizes;
  for (std::size_t at = 0; at < sums_.size(); ++at) {
    if (!sample(at).data_bytes) continue;
    const double before = *sample(sizes.empty() ? at : sizes.back().position).data_bytes;
    sizes.push_back({at, (sizes.empty() ? 0 : sizes.back().total) +
                             std::max(*sample(at).data_bytes - before, 0.0)});
  }
  if (sizes.size() < 2) return;
  for (std::size_t at = 0; const double total : interpolated(sums_, sizes))
    sums_[at++].data_bytes = total;
}

std::vector<Window> Counters::windows(Seconds length) const {
  std::vector<Window> found;
  for (std::size_t from = 0; found.empty() || found.back().to < all().to; ++from) {
    const auto end =
        std::ranges::lower_bound(sums_, sums_[from].time + 0.98 * length, {}, &Sample::time);
    if (end == sums_.end() && !found.empty()) break;
    found.push_back({from, std::min(static_cast<std::size_t>(end - sums_.begin()), all().to)});
  }
  return found;
}

double Counters::rate(double ServerSample::* counter, Window window) const {
  return (sums_[window.to].*counter - sums_[window.from].*counter) / time(window).count();
}

std::optional<double> Counters::rate(std::optional<double> ServerSample::* counter,
                                     Window window) const {
  const std::optional<double> end = sums_[window.to].*counter;
  if (!end) return std::nullopt;
  return (*end - (sums_[window.from].*counter).value_or(0)) / time(window).count();
}

}  // namespace walprobe::workload
