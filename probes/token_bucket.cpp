#include "probes/token_bucket.hpp"

#include "stats/step.hpp"

namespace walprobe::probes {
namespace {

constexpr std::size_t kSteadyRounds = 5;

}  // namespace

bool has_stepped_down(const std::vector<double>& rounds) {
  return stats::find_step_down(rounds, kSteadyRounds).has_value();
}

double lasting_rate(const Rate& rate) {
  const auto step = stats::find_step_down(rate.rounds, kSteadyRounds);
  const auto first = static_cast<std::ptrdiff_t>(step ? step->at + 1 : rate.rounds.size() / 2);
  return *rate_of({rate.rounds.begin() + first, rate.rounds.end()},
                  {rate.lengths.begin() + first, rate.lengths.end()})
              .per_second;
}

}  // namespace walprobe::probes
