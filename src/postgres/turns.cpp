#include "postgres/turns.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace walprobe::postgres {
namespace {

// For the postmaster to read the file and pass the signal on.
constexpr Nanos kReloadTime = 5ms;

}  // namespace

TurnTally::TurnTally(std::vector<Nanos> boundaries, unsigned clients)
    : boundaries_(std::move(boundaries)),
      cycles_(boundaries_.size() - 1, std::vector<Cycles>(clients)),
      samples_(cycles_.size()) {}

void TurnTally::add(const Transaction& transaction) {
  const auto next =
      std::ranges::upper_bound(boundaries_, std::max(transaction.start(), boundaries_.front()));
  if (next == boundaries_.end() || transaction.end < boundaries_.front()) return;
  const auto turn = static_cast<std::size_t>(next - boundaries_.begin() - 1);
  Cycles& cycles = cycles_[turn].at(transaction.client);
  const bool within =
      transaction.start() >= boundaries_[turn] + kReloadTime && transaction.end < *next;
  const bool counts = within && cycles.first_start;
  if (counts) {
    cycles.longest = std::max(cycles.longest, transaction.end - cycles.last_end);
    ++cycles.count;
  }
  if (within) {
    cycles.first_start = cycles.first_start.value_or(transaction.end);
    cycles.last_end = transaction.end;
  }
  if (!counts && transaction.latency < experiment::kStall) return;
  samples_[turn].latency.record(transaction.latency);
  samples_[turn].note_wait(transaction.start(), transaction.latency);
}

experiment::Samples TurnTally::samples_of(std::size_t turn) const {
  experiment::Samples samples = samples_.at(turn);
  double per_second = 0;
  for (const Cycles& cycles : cycles_[turn]) {
    if (cycles.count == 0) continue;
    // A client that is silent at either end for long has stalled, and that counts.
    const Nanos start =
        std::min(*cycles.first_start, boundaries_[turn] + kReloadTime + 3 * cycles.longest);
    const Nanos end = std::max(cycles.last_end, boundaries_[turn + 1] - 2 * cycles.longest);
    per_second += static_cast<double>(cycles.count) / Seconds(end - start).count();
    samples.operations += cycles.count;
  }
  samples.measured = per_second > 0 ? Seconds(static_cast<double>(samples.operations) / per_second)
                                    : boundaries_[turn + 1] - boundaries_[turn];
  return samples;
}

void add_samples(experiment::Samples samples, experiment::Tally& tally) {
  const Nanos wall_ahead = os::system_clock().wall_time_at(0ns);
  for (experiment::Wait& wait : samples.long_waits) wait.began -= wall_ahead;
  tally.add(samples, {});
}

std::uint64_t take_turns(Cluster& cluster, const Traffic& traffic,
                         std::span<const Configuration> candidates,
                         experiment::Experiment& experiment) {
  const std::size_t log_before = cluster.log().size();
  Pgbench pgbench(cluster, traffic);
  std::vector<Nanos> boundaries{os::wall_time()};
  std::vector<std::optional<std::size_t>> owners;
  experiment.take_turns([&](experiment::Turn& turn) {
    cluster.reconfigure(candidates[turn.candidate]);
    pgbench.run_for(turn.time);
    boundaries.push_back(os::wall_time());
    owners.push_back(turn.counts() ? std::optional(turn.candidate) : std::nullopt);
  });
  if (!std::ranges::is_sorted(boundaries))
    throw MeasureError("the system's clock was set back while pgbench ran; run again");

  TurnTally tally(std::move(boundaries), traffic.clients);
  std::uint64_t transactions = 0;
  pgbench.finish([&](const Transaction& transaction) {
    ++transactions;
    tally.add(transaction);
  });
  // A server that rejects a reload carries on as it was, and all candidates would seem to tie.
  if (cluster.log().find("contains errors", log_before) != std::string::npos)
    cluster.fail("the server rejected a setting");
  for (std::size_t turn = 0; turn < owners.size(); ++turn) {
    if (owners[turn]) add_samples(tally.samples_of(turn), experiment.tally(*owners[turn]));
  }
  return transactions;
}

}  // namespace walprobe::postgres
