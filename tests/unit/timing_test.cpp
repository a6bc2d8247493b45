#include <algorithm>

#include "base/random.hpp"
#include "reports/model/figures.hpp"
#include "stats/interval.hpp"
#include "stats/step.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "workload/rounds.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a closed loop counts the pause in the rate but not in the latency", "[timing]") {
  FakeClock clock;
  Nanos cost = 1s;  // The first operation, which is the warm-up.
  const auto result = workload::run_closed(clock, {.duration = 2s}, {.pause = 1ms}, [&](unsigned) {
    clock.sleep_for(std::exchange(cost, 4ms));
  });
  CHECK(result.per_second == Approx(200));
  CHECK(result.latency.max() == 4ms);
}

TEST_CASE("at a fixed rate a stall counts against every commit that it delays", "[timing]") {
  FakeClock clock;
  int done = 0;
  const auto result = workload::run_fixed_rate(clock, {.duration = 10s}, {100}, [&](unsigned) {
    clock.sleep_for(++done == 300 ? 2s : 1ms);
  });
  CHECK(result.completed == 1000);
  CHECK(result.latency.percentile(0.9) > 1s);
  CHECK(stats::mean(result.rates(10)) == Approx(100).epsilon(0.01));
  CHECK(result.rates(10).at(3) < 5);
}

TEST_CASE("commits that never began are not left out", "[timing]") {
  FakeClock clock;
  const auto result = workload::run_fixed_rate(clock, {.duration = 10s}, {100},
                                               [&](unsigned) { clock.sleep_for(100ms); });
  CHECK(result.completed + result.unfinished == 1000);
  CHECK(result.latency.count() == 1000);
  CHECK(result.latency.percentile(0.5) > 4s);
  CHECK(result.elapsed < 11.2s);
}

TEST_CASE("a held loop goes on until it is let go", "[timing]") {
  FakeClock clock;
  std::atomic<bool> hold = true;
  int done = 0;
  const auto result = workload::run_fixed_rate(clock, {.duration = 1s}, {100, 1, &hold},
                                               [&](unsigned) { hold = hold && ++done < 300; });
  CHECK(Seconds(result.elapsed).count() == Approx(3).margin(0.03));
}

TEST_CASE("one client's error stops the others and reaches the caller", "[timing][threads]") {
  FakeClock clock;
  const auto operation = [](unsigned client) {
    if (client == 3) throw MeasureError("broken");
  };
  CHECK_THROWS_AS(workload::run_closed(clock, {8, 1h}, {}, operation), MeasureError);
}

TEST_CASE("rounds are whole, shuffled, and end by the deadline", "[timing]") {
  FakeClock clock;
  const Nanos deadline = clock.now() + 10s;
  std::vector<std::size_t> order;
  const auto rates =
      workload::interleave(clock, {deadline, 7, 100}, 4, [&](std::size_t candidate, Nanos) {
        clock.sleep_for(110ms);
        order.push_back(candidate);
        return 1.0;
      });
  CHECK(clock.now() <= deadline);
  for (const auto& rounds : rates) CHECK(rounds.size() == 22);
  CHECK(!std::equal(order.begin(), order.end() - 4, order.begin() + 4));
}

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
  const Rate rate = rate_of({100, 100, 100, 10}, std::vector<Seconds>{1s, 1s, 1s, 7s});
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
  CHECK(stats::paired_ratio(candidate, baseline)->low > 1.19);
  CHECK(stats::mean_interval(candidate)->low < stats::mean_interval(baseline)->high);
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
