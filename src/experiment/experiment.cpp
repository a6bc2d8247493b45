#include "experiment/experiment.hpp"

#include <algorithm>
#include <numeric>

#include "base/invariant.hpp"
#include "experiment/flat_out.hpp"
#include "os/files/wear.hpp"
#include "os/processes/signals.hpp"

namespace walprobe::experiment {

Turn::Turn(Experiment& owner, std::size_t number, unsigned in_round, Nanos left)
    : candidate(number),
      round(in_round),
      time(owner.plan_.turn_time.value_or(
          to_nanos(std::max(owner.plan_.time, 0ns) * owner.share_of_turn(number)))),
      write_bytes(static_cast<std::uint64_t>(static_cast<double>(owner.plan_.write_bytes) *
                                             owner.share_of_turn(number))),
      time_left(left),
      owner_(owner),
      paused_before_(owner.clock_.paused()),
      arrivals_(owner.tally(number).arrivals) {}

TurnWork Turn::within_budget(TurnWork load) const {
  invariant(!samples_ && load.clients > 0);
  if (load.bytes_each > 0)
    load.most_operations =
        std::min(load.most_operations, std::max<std::uint64_t>(write_bytes / load.bytes_each, 1));
  return load;
}

const Samples& Turn::flat_out(const TurnWork& load, const Operation& operation) {
  return samples_.emplace(time_flat_out(owner_.clock_, within_budget(load), time, operation));
}

const Samples& Turn::at_rate(double per_second, const TurnWork& load, const Operation& operation) {
  if (!arrivals_) arrivals_.emplace(per_second, owner_.plan_.seed, time * owner_.plan_.rounds);

  return samples_.emplace(arrivals_->take_turn(owner_.clock_, within_budget(load),
                                               load.least_time.value_or(time), operation));
}

void Turn::watch(const std::function<void()>& chore) {
  // One rename with its syncs can take a healthy platter as long as an ordinary stall.
  constexpr Nanos kStalledChore = 5 * kStall;
  const Nanos began = owner_.clock_.now();
  chore();
  if (const Nanos took = owner_.clock_.now() - began; took >= kStalledChore)
    chores_.push_back({began, took});
}

bool Turn::counts() {
  if (!counts_) counts_ = owner_.clock_.paused() == paused_before_;
  return *counts_;
}

Experiment::Experiment(os::Clock& clock, WaitLog& log, std::size_t candidates, Rounds plan)
    : clock_(clock), log_(log), plan_(std::move(plan)), tallies_(candidates) {
  if (plan_.shares.empty()) plan_.shares.resize(candidates, 1);
  invariant(plan_.shares.size() == candidates && plan_.least_rounds <= plan_.rounds);
}

double Experiment::share_of_turn(std::size_t candidate) const {
  return plan_.shares[candidate] / std::accumulate(plan_.shares.begin(), plan_.shares.end(), 0.0) /
         plan_.rounds;
}

bool Experiment::has_room_for_round() const {
  if (rounds_done_ < std::max(plan_.least_rounds, 1U)) return true;
  const std::uint64_t written = os::bytes_written() - written_before_;
  return (clock_.running() - started_) / rounds_done_ <= time_left() &&
         written + written / rounds_done_ <= plan_.write_bytes;
}

bool Experiment::repeat_until_it_counts(const TakeTurn& take_turn, std::size_t candidate) {
  // One whole round is worth running over for; a second is not.
  const Nanos slack = std::max(plan_.time, 0ns) / 10 + (rounds_done_ == 0 ? 1s : 0s);
  while (rounds_done_ < plan_.least_rounds || time_left() + slack >= 0ns) {
    os::throw_if_interrupted();
    const Nanos began = clock_.running();
    Turn turn(*this, candidate, rounds_done_, time_left() + slack);
    take_turn(turn);
    if (turn.counts()) {
      tallies_[candidate].arrivals = std::move(turn.arrivals_);
      for (const Wait wait : turn.chores_) tallies_[candidate].add_wait(wait);
      if (turn.samples_) tallies_[candidate].add(*turn.samples_, turn.syncs_);
      return true;
    }
    const Nanos lost = clock_.running() - began;
    started_ += lost;
    repeated_ += std::max<Nanos>(lost, kStall);
    if (repeated_ > 2 * plan_.time + 2s)
      throw OverBudget("walprobe was paused again and again, so its timings are unusable",
                       "run it where it is not stopped, frozen or starved of CPU");
  }
  return false;
}

void Experiment::take_turns(const TakeTurn& take_turn) {
  started_ = clock_.running();
  written_before_ = os::bytes_written();
  std::vector<std::size_t> order(tallies_.size());
  std::iota(order.begin(), order.end(), 0);
  Random random(plan_.seed);
  while (!order.empty() && (rounds_done_ < plan_.rounds || plan_.extra_time > 0ns) &&
         has_room_for_round()) {
    for (const std::size_t candidate : order) {
      if (!repeat_until_it_counts(take_turn, candidate)) return;
    }
    ++rounds_done_;
    if (plan_.settled && plan_.settled(*this)) return;
    std::ranges::shuffle(order, random);
  }
}

std::vector<Result> Experiment::finish() {
  for (Tally& tally : tallies_) tally.tell(log_, clock_);
  std::vector<Result> results;
  results.reserve(tallies_.size());
  for (Tally& tally : tallies_) results.push_back(tally.finish(log_));
  return results;
}

std::vector<Result> Experiment::run(const TakeTurn& take_turn) {
  take_turns(take_turn);
  std::vector<Result> results = finish();
  if (std::ranges::any_of(results, &Result::measured)) return results;
  throw OverBudget("the probe's time was used up before anything was measured", "raise --time");
}

}  // namespace walprobe::experiment
