// The one way to time anything. Candidates take turns in short shuffled rounds, so that the
// neighbours' noise falls on all alike. The experiment keeps to the budgets of time and bytes,
// repeats a turn during which walprobe was paused, and keeps the samples.
#pragma once

#include "experiment/tally.hpp"

namespace walprobe::experiment {

class Experiment;

struct Rounds {
  Nanos time{};
  std::uint64_t write_bytes = INT64_MAX;
  // Turns are sized for this many rounds. A slow disk overruns its turns, and gets fewer.
  unsigned rounds = 20;
  // This many rounds are run even if they exceed the budgets.
  unsigned least_rounds = 0;
  // More rounds of the same length may follow, for up to this long, until they are `settled`.
  Nanos extra_time{};
  // Each candidate's part of the time. Empty for equal parts.
  std::vector<double> shares;
  // If set, every turn has this long, and not its share.
  std::optional<Nanos> turn_time;
  // Asked after each round. True ends them early.
  std::function<bool(const Experiment&)> settled;
  std::uint64_t seed = 0;
};

// One candidate's part of one round. The probe gets things ready, and then has it timed once.
class Turn {
 public:
  const std::size_t candidate;
  const unsigned round;
  const Nanos time;
  const std::uint64_t write_bytes;
  const Nanos time_left;  // For the whole experiment.

  const Samples& flat_out(const TurnWork& load, const Operation& operation);
  const Samples& at_rate(double per_second, const TurnWork& load, const Operation& operation);
  // For a few small syncs that get the turn ready. They are not sampled, but a stall in them is
  // reported.
  void watch(const std::function<void()>& chore);
  // For what another program timed.
  void record(Samples samples) { samples_ = std::move(samples); }
  void add_syncs(const stats::Histogram& syncs) { syncs_.merge(syncs); }

  // Where the next arrival's time counts from.
  Nanos position() const { return arrivals_ ? arrivals_->position() : 0ns; }
  // False if walprobe was paused, and the turn will be repeated. Ask once it has been timed.
  bool counts();

 private:
  friend class Experiment;
  Turn(Experiment& owner, std::size_t number, unsigned in_round, Nanos left);
  TurnWork within_budget(TurnWork load) const;

  Experiment& owner_;
  Nanos paused_before_;
  std::optional<bool> counts_;
  std::optional<Arrivals> arrivals_;
  std::optional<Samples> samples_;
  stats::Histogram syncs_;
  std::vector<Wait> chores_;
};

class Experiment {
 public:
  Experiment(os::Clock& clock, WaitLog& log, std::size_t candidates, Rounds plan);

  Tally& tally(std::size_t candidate) { return tallies_.at(candidate); }
  Rate rate(std::size_t candidate) const { return tallies_.at(candidate).rate(); }
  // What `finish` would give now.
  Result result(std::size_t candidate) const { return Tally(tallies_.at(candidate)).finish(log_); }
  unsigned rounds_done() const { return rounds_done_; }

  using TakeTurn = std::function<void(Turn&)>;
  // The first round keeps the given order, so that the baseline is measured if anything is.
  void take_turns(const TakeTurn& take_turn);
  // One for each candidate. Call it once.
  std::vector<Result> finish();
  // Calls `take_turns` and then `finish`. Throws OverBudget if there was no time for a single turn.
  std::vector<Result> run(const TakeTurn& take_turn);

 private:
  friend class Turn;
  double share_of_turn(std::size_t candidate) const;
  Nanos time_left() const {
    return plan_.time + std::max(plan_.extra_time, 0ns) - (clock_.running() - started_);
  }
  bool has_room_for_round() const;
  bool repeat_until_it_counts(const TakeTurn& take_turn, std::size_t candidate);

  os::Clock& clock_;
  WaitLog& log_;
  Rounds plan_;
  std::vector<Tally> tallies_;
  Nanos started_{};
  std::uint64_t written_before_ = 0;
  Nanos repeated_{};
  unsigned rounds_done_ = 0;
};

}  // namespace walprobe::experiment
