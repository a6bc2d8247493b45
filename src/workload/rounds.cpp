#include "workload/rounds.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"

namespace walprobe::workload {

RoundRates interleave(os::Clock& clock, const RoundPlan& plan, std::size_t candidates,
                      const Turn& turn) {
  RoundRates rates(candidates);
  if (candidates == 0) return rates;
  const Nanos started = clock.now();
  const Nanos time = std::max(plan.deadline - started, 0ns);
  const Nanos slice = time / static_cast<Nanos::rep>(candidates * plan.rounds);
  // One whole round is worth running over for; a second is not.
  const Nanos first_round_limit = plan.deadline + time / 10 + 1s;
  std::vector<std::size_t> order(candidates);
  std::iota(order.begin(), order.end(), 0);
  Random random(plan.seed);

  for (unsigned round = 0; round < plan.rounds; ++round) {
    const Nanos now = clock.now();
    if (round > 0 && now + (now - started) / round > plan.deadline) break;
    // The first round keeps the given order, so that the baseline is measured if anything is.
    if (round > 0) std::ranges::shuffle(order, random);
    for (const std::size_t candidate : order) {
      if (clock.now() > (round == 0 ? first_round_limit : plan.deadline + time / 10)) {
        for (auto& rounds : rates)
          rounds.resize(std::min<std::size_t>(rounds.size(), std::max(round, 1U)));
        return rates;
      }
      rates[candidate].push_back(turn(candidate, slice));
    }
    if (plan.settled && plan.settled(rates)) break;
  }
  return rates;
}

}  // namespace walprobe::workload
