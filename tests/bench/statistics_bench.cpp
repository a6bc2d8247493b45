// The statistics against simulated truths.
#include <algorithm>

#include "base/random.hpp"
#include "reports/model/figure.hpp"
#include "stats/interval.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/noisy_disk.hpp"

namespace walprobe::testing {
namespace {

constexpr std::uint64_t kSeeds = 400;
constexpr Nanos kMethodsTime = 7s;

TEST_CASE("how often the 95% intervals of rates and gains hold the truth", "[statistics]") {
  for (const NoisyDisk& disk : kNoisyDisks) {
    if (disk.freeze_gap > 0s) continue;  // It has no one true gain: a freeze hits a row by chance.
    double rates = 0;
    double gains = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      NoisyRun run(disk, seed);
      const std::vector<Rate> rows = run.methods(kMethodsTime);
      const stats::Estimate gain = stats::gain_of(rows[1], rows[0]).value();
      rates += covers(*rows[0].ci95, disk.true_rate(run.elapsed())) ? 1.0 / kSeeds : 0;
      gains += covers({gain.low, gain.high}, 1.2) ? 1.0 / kSeeds : 0;
    }
    print_result(
        fmt::format("95% intervals, simulated disk, {}", disk.name),
        fmt::format("rates {:.1f}%, gains {:.1f}% of {} runs", 100 * rates, 100 * gains, kSeeds),
        "cover 90%", std::min(rates, gains) >= 0.9);
  }
}

TEST_CASE("how often the 95% interval of a p99 holds the truth", "[statistics]") {
  for (const NoisyDisk& disk : kNoisyDisks) {
    const double in_run = p99_coverage(disk, kMethodsTime, kSeeds);
    const double alone = p99_coverage(disk, 0s, kSeeds);
    print_result(fmt::format("The idle p99's interval, simulated disk, {}", disk.name),
                 fmt::format("{:.1f}% after `methods`, {:.1f}% alone", 100 * in_run, 100 * alone),
                 "cover 90%", std::min(in_run, alone) >= 0.9);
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
