// pgbench runs on while reloads change a setting under it. A turn is the time between two reloads.
#pragma once

#include "postgres/pgbench.hpp"
#include "stats/histogram.hpp"

namespace walprobe::postgres {

// Shares out one run's transactions among its turns. In each turn a client's first transaction is
// left out, since it carries the reload, and so is one that runs over the end.
class TurnTally {
 public:
  // Turn i lasts from boundaries[i] to boundaries[i + 1].
  TurnTally(std::vector<Nanos> boundaries, unsigned clients);

  // Returns the turn that it counts for, if any.
  std::optional<std::size_t> add(const Transaction& transaction);
  double commits_per_second(std::size_t turn) const;

 private:
  // Whole cycles of one client, each from the end of a transaction to the end of the next.
  // Commits end in groups, so counting them in a fixed window would be far coarser.
  struct Cycles {
    std::optional<Nanos> first_start;
    Nanos last_end{};
    Nanos longest{};
    std::uint64_t count = 0;
  };

  std::vector<Nanos> boundaries_;
  std::vector<std::vector<Cycles>> turns_;
};

struct Contender {
  Configuration configuration;
  std::vector<double> rounds;  // Commits per second.
  stats::Histogram latency;
};

struct TurnPlan {
  std::size_t rounds = 1;
  Nanos turn{};
};

// Runs the traffic once, giving every contender a turn in each round, in shuffled order. Returns
// the number of transactions in all, those left out too.
std::uint64_t take_turns(Cluster& cluster, const Traffic& traffic, TurnPlan plan,
                         std::span<Contender> contenders);

}  // namespace walprobe::postgres
