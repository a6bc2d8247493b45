#include "postgres/turns.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "os/clock.hpp"

namespace walprobe::postgres {
namespace {

// For the postmaster to read the file and pass the signal on.
constexpr Nanos kReloadTime = 5ms;

}  // namespace

TurnTally::TurnTally(std::vector<Nanos> boundaries, unsigned clients)
    : boundaries_(std::move(boundaries)),
      turns_(boundaries_.size() - 1, std::vector<Cycles>(clients)) {}

std::optional<std::size_t> TurnTally::add(const Transaction& transaction) {
  const auto next = std::ranges::upper_bound(boundaries_, transaction.end);
  if (next == boundaries_.begin() || next == boundaries_.end()) return std::nullopt;
  if (transaction.start() < *(next - 1) + kReloadTime) return std::nullopt;
  const auto turn = static_cast<std::size_t>(next - boundaries_.begin() - 1);
  Cycles& cycles = turns_[turn].at(transaction.client);
  const Nanos previous_end = std::exchange(cycles.last_end, transaction.end);
  if (!cycles.first_start) {
    cycles.first_start = transaction.end;
    return std::nullopt;
  }
  cycles.longest = std::max(cycles.longest, transaction.end - previous_end);
  ++cycles.count;
  return turn;
}

double TurnTally::commits_per_second(std::size_t turn) const {
  double total = 0;
  for (const Cycles& cycles : turns_.at(turn)) {
    if (cycles.count == 0) continue;
    // A client that is silent at the end for twice its longest cycle has stalled, and that counts.
    const Nanos end = std::max(cycles.last_end, boundaries_[turn + 1] - 2 * cycles.longest);
    total += static_cast<double>(cycles.count) / Seconds(end - *cycles.first_start).count();
  }
  return total;
}

std::uint64_t take_turns(Cluster& cluster, const Traffic& traffic, TurnPlan plan,
                         std::span<Contender> contenders) {
  Random random(traffic.seed);
  std::vector<std::size_t> round(contenders.size());
  std::iota(round.begin(), round.end(), 0);
  std::vector<std::size_t> order;
  for (std::size_t done = 0; done < plan.rounds; ++done) {
    std::ranges::shuffle(round, random);
    order.insert(order.end(), round.begin(), round.end());
  }
  const std::size_t log_before = cluster.log().size();
  Pgbench pgbench(cluster, traffic);
  std::vector<Nanos> boundaries{os::wall_time()};
  for (const std::size_t contender : order) {
    cluster.reconfigure(contenders[contender].configuration);
    pgbench.run_for(plan.turn);
    boundaries.push_back(os::wall_time());
  }
  if (!std::ranges::is_sorted(boundaries)) {
    throw MeasureError("the system's clock was set back while pgbench ran; run again");
  }
  TurnTally tally(std::move(boundaries), traffic.clients);
  std::uint64_t transactions = 0;
  pgbench.finish([&](const Transaction& transaction) {
    ++transactions;
    if (const auto turn = tally.add(transaction)) {
      contenders[order[*turn]].latency.record(transaction.latency);
    }
  });
  // A server that rejects a reload carries on as it was, and all contenders would seem to tie.
  if (cluster.log().find("contains errors", log_before) != std::string::npos) {
    cluster.fail("the server rejected a setting");
  }
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    contenders[order[turn]].rounds.push_back(tally.commits_per_second(turn));
  }
  return transactions;
}

}  // namespace walprobe::postgres
