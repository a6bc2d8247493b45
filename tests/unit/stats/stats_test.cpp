#include <algorithm>

#include "base/random.hpp"
#include "stats/interval.hpp"
#include "stats/judge.hpp"
#include "stats/latency.hpp"
#include "stats/step.hpp"
#include "stats/time_series.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("histogram percentiles are within 1%, survive encoding, and need enough samples",
          "[stats]") {
  Random random(1);
  stats::Histogram histogram;
  std::vector<Nanos> samples;
  for (int sample = 0; sample < 10'000; ++sample) {
    if (sample == 199) CHECK(!histogram.percentile(0.99));
    histogram.record(samples.emplace_back(to_nanos(1us * std::exp(14 * random.fraction()))));
  }
  std::ranges::sort(samples);
  const auto decoded = stats::Histogram::decode(histogram.encode());
  for (const double fraction : {0.5, 0.9, 0.99, 0.999}) {
    const Micros truth = samples[static_cast<std::size_t>(fraction * 10'000) - 1];
    CHECK(*histogram.percentile(fraction) / truth == Approx(1).epsilon(0.01));
    CHECK(*decoded->percentile(fraction) / truth == Approx(1).epsilon(0.01));
  }
  CHECK(histogram.max() == samples.back());
  CHECK(!stats::Histogram::decode("1:2 nonsense"));
}

TEST_CASE("a time series keeps every sample in fixed memory", "[stats]") {
  stats::TimeSeries series(1s, 4);
  for (int second = 0; second < 16; ++second) series.record(1s * second, 1ms * second);
  REQUIRE(series.windows().size() == 4);
  CHECK(series.width() == 4s);
  CHECK(series.windows()[1].count == 4);
  CHECK(series.windows()[1].max == 7ms);
}

TEST_CASE("a rate is all the operations over all the time, so a stall is not diluted", "[stats]") {
  const Rate rate = rate_of({100, 100, 100, 10}, {1s, 1s, 1s, 7s});
  CHECK(*rate.per_second == Approx(37));
  CHECK(rate.rounds.back() == 10);
  CHECK((*rate.ci95)[1] > 100);
}

TEST_CASE("a rate that missed every stall is no surer than those measured with it", "[stats]") {
  Rate lucky = rate_of({200, 200, 200, 200});
  Rate typical = rate_of({100, 100, 100, 80});
  Rate worst = rate_of({100, 100, 100, 40});
  Rate unmeasured;
  const auto worst_before = worst.ci95;
  share_noise(std::array{&lucky, &typical, &worst, &unmeasured});
  CHECK((*lucky.ci95)[0] / 200 == Approx((*typical.ci95)[0] / 95));
  CHECK((*lucky.ci95)[1] / 200 == Approx((*typical.ci95)[1] / 95));
  CHECK(worst.ci95 == worst_before);
  CHECK(!unmeasured.ci95);
}

TEST_CASE("pairing sees through drift that hides a difference between means", "[stats]") {
  std::vector<double> baseline;
  std::vector<double> candidate;
  for (int round = 1; round <= 20; ++round) {
    baseline.push_back(100.0 * round);
    candidate.push_back((round % 2 == 0 ? 119.0 : 121.0) * round);
  }
  CHECK(stats::gain_of(rate_of(candidate), rate_of(baseline))->low > 1.19);
  CHECK(stats::mean_interval(candidate)->low < stats::mean_interval(baseline)->high);
}

TEST_CASE("a gain must be proven, and a loss must only be beyond noise", "[stats]") {
  using enum stats::Ruling;
  CHECK(stats::judge(stats::Estimate{1.2, 1.05, 1.3}) == better);
  CHECK(stats::judge(stats::Estimate{1.2, 1.04, 1.3}) == cannot_tell);
  CHECK(stats::judge(stats::Estimate{1, 0.9, 1.04}) == same);
  CHECK(stats::judge(stats::Estimate{0.97, 0.96, 0.98}) == same);
  CHECK(stats::judge(stats::Estimate{0.9, 0.8, 0.99}) == worse);
  CHECK(stats::judge(std::nullopt) == cannot_tell);
}

TEST_CASE("slow samples that came in one clump widen the p99's interval", "[stats]") {
  stats::Histogram histogram;
  histogram.record(1ms, 9800);
  histogram.record(50ms, 200);
  std::vector<Nanos> peaks(1000, 1ms);
  for (std::size_t at = 0; at < 200; ++at) peaks[5 * at] = 50ms;
  CHECK(latency_of(histogram, peaks).p99_ci95.value()[0] > 45'000);
  std::ranges::fill(peaks, 1ms);
  std::fill_n(peaks.begin(), 20, 50ms);
  CHECK(latency_of(histogram, peaks).p99_ci95.value()[0] < 1'100);
}

TEST_CASE("a step down is found only if it is large and lasts", "[stats]") {
  const auto step_in = [](const std::function<double(int)>& level) {
    Random random(3);
    std::vector<double> rates(200);
    for (int at = 0; double& rate : rates) rate = level(at++) * (0.7 + 0.6 * random.fraction());
    return stats::find_step_down(rates, 12);
  };
  const auto step = step_in([](int at) { return at < 130 ? 1000 : 250; });
  REQUIRE(step);
  CHECK(step->at == 130);
  CHECK(step->after / step->before == Approx(0.25).margin(0.03));
  CHECK(!step_in([](int) { return 1000; }));
  CHECK(!step_in([](int at) { return at < 100 ? 1000 : 850; }));
  CHECK(!step_in([](int at) { return at > 100 && at < 180 ? 100 : 1000; }));
  CHECK(!step_in([](int at) { return at < 195 ? 1000 : 0; }));
  CHECK(!step_in([](int at) { return at < 100 ? 300 : 1000; }));
}

}  // namespace
}  // namespace walprobe::testing
