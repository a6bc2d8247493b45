// The statistics against simulated truths.
#include <algorithm>

#include "base/random.hpp"
#include "reports/model/figures.hpp"
#include "stats/interval.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "workload/rounds.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::testing {
namespace {

// A sync takes about a millisecond. Neighbours double that for spells of random length.
struct NoisyDisk {
  const char* name;
  Seconds spell{};
  double drift_per_second = 0;
  double stall_chance = 0;
};

// As `methods` measures: twelve candidates in 15 s. Candidate 1 is truly 20% faster than the rest.
std::pair<Rate, std::optional<Ratio>> measure_simulated(const NoisyDisk& disk, std::uint64_t seed) {
  FakeClock clock;
  Random random(seed);
  const Nanos began = clock.now();
  bool busy = random.chance(0.5);
  Seconds spell_ends = disk.spell * random.exponential();
  std::vector<std::vector<Seconds>> lengths(12);
  const auto rounds = workload::interleave(
      clock, {began + 15s, seed, 100}, lengths.size(), [&](std::size_t candidate, Nanos slice) {
        const auto timing = workload::run_closed(clock, {.duration = slice}, {}, [&](unsigned) {
          const Seconds now = clock.now() - began;
          for (; disk.spell > 0s && now > spell_ends; busy = !busy)
            spell_ends += disk.spell * random.exponential();
          const double slowness = (disk.spell > 0s && busy ? 2 : 1) *
                                  (1 + disk.drift_per_second * now.count()) /
                                  (candidate == 1 ? 1.2 : 1);
          const Seconds stall = random.chance(disk.stall_chance) ? 30ms : 0ms;
          clock.sleep_for(to_nanos((0.7ms + 0.3ms * random.exponential() + stall) * slowness));
        });
        lengths[candidate].push_back(timing.measured);
        return timing.per_second;
      });
  std::vector<Rate> rates(rounds.size());
  std::vector<Rate*> together(rounds.size());
  for (std::size_t at = 0; at < rounds.size(); ++at) {
    rates[at] = rate_of(rounds[at], lengths[at]);
    together[at] = &rates[at];
  }
  share_noise(together);
  return {rates[0], ratio_of(rounds[1], rounds[0])};
}

bool covers(const Interval& interval, double truth) {
  return interval[0] <= truth && truth <= interval[1];
}

TEST_CASE("how often the 95% intervals cover the truth", "[statistics]") {
  constexpr std::uint64_t kSeeds = 400;
  for (const NoisyDisk& disk :
       {NoisyDisk{"noisy"}, NoisyDisk{"stalling", 0s, 0, 0.002},
        NoisyDisk{"0.2 s busy spells", 0.2s}, NoisyDisk{"2 s busy spells", 2s},
        NoisyDisk{"drifting 3% a second", 0s, 0.03}}) {
    std::vector<Rate> rates;
    std::vector<double> means;
    double ratios_covered = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const auto [baseline, ratio] = measure_simulated(disk, seed);
      means.push_back(rates.emplace_back(baseline).per_second.value());
      ratios_covered += covers(ratio->ci95, 1.2) ? 1 : 0;
    }
    // The true rate is what runs on this disk give on average.
    const double truth = stats::mean(means);
    const auto rates_covered = static_cast<double>(
        std::ranges::count_if(rates, [&](const Rate& rate) { return covers(*rate.ci95, truth); }));
    print_result(fmt::format("95% intervals, simulated disk, {}", disk.name),
                 fmt::format("rates {:.1f}%, ratios {:.1f}% of {} runs",
                             100 * rates_covered / kSeeds, 100 * ratios_covered / kSeeds, kSeeds),
                 "cover 90%", std::min(rates_covered, ratios_covered) >= 0.9 * kSeeds);
  }
}

TEST_CASE("the histogram's error", "[statistics]") {
  Random random(1);
  stats::Histogram histogram;
  std::vector<Nanos> samples(1'000'000);
  for (Nanos& sample : samples)
    histogram.record(sample = to_nanos(1us * std::exp(18 * random.fraction())));
  std::ranges::sort(samples);
  double worst = 0;
  for (std::size_t step = 1; step < 1000; ++step) {
    const Micros exact = samples[step * 1000 - 1];
    worst = std::max(worst,
                     std::abs(*histogram.percentile(static_cast<double>(step) / 1000) / exact - 1));
  }
  print_result("Histogram against sorted samples, 1 us to 1 min",
               fmt::format("worst percentile off by {:.2f}%", 100 * worst), "under 1%",
               worst < 0.01);
}

}  // namespace
}  // namespace walprobe::testing
