// pgbench runs on while reloads change a setting under it. A turn is the time between two reloads.
#pragma once

#include "experiment/experiment.hpp"
#include "postgres/pgbench.hpp"

namespace walprobe::postgres {

// Shares out one run's transactions among its turns. A client's first transaction in a turn carries
// the reload, and its last runs over the end. Neither counts, unless it stalled.
class TurnTally {
 public:
  // Turn i lasts from boundaries[i] to boundaries[i + 1].
  TurnTally(std::vector<Nanos> boundaries, unsigned clients);

  void add(const Transaction& transaction);
  // A turn in which nothing finished has a rate of 0. Waits are in the wall clock's time.
  experiment::Samples samples_of(std::size_t turn) const;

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
  std::vector<std::vector<Cycles>> cycles_;
  std::vector<experiment::Samples> samples_;
};

// Runs the traffic once, and gives each of the experiment's candidates its turns under its
// configuration. Returns the number of transactions in all, those left out too.
std::uint64_t take_turns(Cluster& cluster, const Traffic& traffic,
                         std::span<const Configuration> candidates,
                         experiment::Experiment& experiment);
// For samples that were taken by the wall clock.
void add_samples(experiment::Samples samples, experiment::Tally& tally);

}  // namespace walprobe::postgres
