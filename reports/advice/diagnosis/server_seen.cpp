#include "reports/advice/diagnosis/server_seen.hpp"

#include <algorithm>
#include <span>

namespace walprobe::advice {
namespace {

using Stretch = std::span<const CountersRead>;

// How much `figure` grew while the counters ran on undisturbed.
double growth_in(Stretch counters, const auto& figure) {
  double sum = 0;
  for (std::size_t at = 1; at < counters.size(); ++at) {
    const ServerSample& before = counters[at - 1].sample;
    const ServerSample& after = counters[at].sample;
    if (before.era == after.era && after.commits >= before.commits && after.reads >= before.reads)
      sum += figure(counters[at]) - figure(counters[at - 1]);
  }
  return sum;
}

double seconds_of(Stretch counters) {
  return growth_in(counters, [](const CountersRead& at) { return at.sample.time.count(); });
}

// Scans are counted in lumps, as each ends. So the pages are set against the time of the reading
// that has been counted, and not against the clock.
std::optional<double> reads_per_second_in(Stretch counters) {
  constexpr double kLeastCounted = 0.25;
  const double seconds = seconds_of(counters);
  if (seconds <= 0) return std::nullopt;
  const double rate =
      growth_in(counters, [](const CountersRead& at) { return at.sample.reads; }) / seconds;
  const CountedReading& first = counters.front().reading;
  const CountedReading& last = counters.back().reading;
  if (last.seen - first.seen < kFewestSightings) return rate;
  const double looks_a_second = (last.looks - first.looks) / seconds;
  const double counted =
      (last.ended - first.ended + (last.earlier - first.earlier).count() * looks_a_second) /
      (last.seen - first.seen);
  return counted >= kLeastCounted && rate > 0 ? std::optional(rate / counted) : std::nullopt;
}

// Whether each third of the time had the same rate. A server's counters are a second late, so that
// shorter thirds cannot be compared.
std::optional<bool> reads_lie_flat(Stretch counters) {
  constexpr double kShortestThird = 3;
  constexpr double kSameRate = 1.2;
  const std::size_t steps = (counters.size() - 1) / 3;
  std::array<double, 3> rates{};
  for (std::size_t third = 0; third < rates.size(); ++third) {
    const Stretch part = counters.subspan(third * steps, steps + 1);
    const auto rate = reads_per_second_in(part);
    if (!rate || seconds_of(part) < kShortestThird) return std::nullopt;
    rates.at(third) = *rate;
  }
  return std::ranges::max(rates) < kSameRate * std::ranges::min(rates);
}

// A sort that is merging reuses its file's space. Then all that can be known is how fast the files
// have grown since their queries began.
double temp_bytes_per_second_in(const ServerSeen& seen, double seconds) {
  const double grown = growth_in(seen.counters, [](const CountersRead& at) {
    return at.backlog.temp_bytes_gone + at.backlog.temp_bytes_held;
  });
  const Seconds spill = seen.waits.longest_spill;
  return std::max(grown / seconds,
                  spill >= 1s ? seen.counters.back().backlog.temp_bytes_held / spill.count() : 0.0);
}

}  // namespace

ServerRates rates_in(const ServerSeen& seen) {
  const double seconds = seconds_of(seen.counters);
  if (seconds <= 0) return {};
  const auto rate_of = [&](const auto& figure) {
    return std::max(growth_in(seen.counters, figure) / seconds, 0.0);
  };
  const auto rate_in_sample = [&](double ServerSample::* field) {
    return rate_of([&](const CountersRead& at) { return at.sample.*field; });
  };
  const double commits = rate_in_sample(&ServerSample::commits);
  // Our own looks and samples are transactions too. A subtransaction takes an id, and is no commit.
  const double ours =
      (seen.waits.looks + 2 * static_cast<double>(seen.counters.size())) / seen.time.count();
  const double write_commits =
      seen.counters.back().sample.standby
          ? 0
          : std::min(rate_in_sample(&ServerSample::transaction_ids), commits);
  const double flushes =
      rate_of([](const CountersRead& at) { return at.sample.wal_flushes.value_or(0); });
  return {.counted = true,
          .transactions = std::max(commits - ours, write_commits),
          .write_commits = write_commits,
          .wal_flushes = flushes > 0 ? flushes : write_commits,
          .reads = reads_per_second_in(seen.counters),
          .reads_flat = reads_lie_flat(seen.counters),
          .allocations = rate_in_sample(&ServerSample::allocations),
          .backend_writes = rate_in_sample(&ServerSample::backend_writes),
          .temp_bytes = temp_bytes_per_second_in(seen, seconds)};
}

}  // namespace walprobe::advice
