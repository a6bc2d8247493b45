#include <utility>

#include "experiment/flat_out.hpp"
#include "os/files/wear.hpp"
#include "os/pause_watch.hpp"
#include "os/processes/blocking.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/noisy_disk.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

using experiment::Turn;

struct ExperimentRig {
  std::vector<experiment::Result> run(std::size_t candidates, const experiment::Rounds& plan,
                                      const experiment::Experiment::TakeTurn& take_turn) {
    return experiment::Experiment(clock, waits, candidates, plan).run(take_turn);
  }
  experiment::Result at_100_a_second(unsigned rounds, const experiment::Operation& operation,
                                     const experiment::TurnWork& load = {}) {
    return run(1, {.time = 10s, .rounds = rounds, .least_rounds = rounds},
               [&](Turn& turn) { turn.at_rate(100, load, operation); })
        .front();
  }

  FakeClock clock;
  experiment::WaitLog waits;
};

TEST_CASE_METHOD(ExperimentRig, "flat out, the pause counts in the rate but not in the latency",
                 "[timing]") {
  Nanos cost = 1s;  // The first operation, which is the warm-up.
  const auto samples = experiment::time_flat_out(
      clock, {.pause = 1ms}, 2s, [&](unsigned) { clock.sleep_for(std::exchange(cost, 4ms)); });
  CHECK(samples.per_second() == Approx(200));
  CHECK(samples.latency.max() == 4ms);
  CHECK(samples.longest == 1s);
}

TEST_CASE("clients that take turns are not counted as running at once", "[timing]") {
  constexpr unsigned kClients = 16;
  SimulatedClock clock;
  // Each does all its operations before the next gets the one core.
  std::array<int, kClients> done{};
  os::Mutex core;
  const auto samples = experiment::time_flat_out(
      clock, {.clients = kClients, .most_operations = std::uint64_t{4} * kClients}, 1h,
      [&](unsigned client) {
        if (done.at(client)++ == 0) core.lock();
        clock.sleep_for(1ms);
        if (done.at(client) == 4) core.unlock();
      });
  CHECK(samples.per_second() == Approx(1000));
}

TEST_CASE_METHOD(ExperimentRig, "at a rate, a stall counts against every commit that it delays",
                 "[timing]") {
  int done = 0;
  // With ten rounds the stall outlasts a turn, and the next turn inherits its backlog.
  const auto result = at_100_a_second(GENERATE(1U, 10U),
                                      [&](unsigned) { clock.sleep_for(++done == 350 ? 2s : 1ms); });
  CHECK(result.unfinished == 0);
  CHECK(result.latency.p90 > 0.8s);
  CHECK(*result.rate.per_second == Approx(100).epsilon(0.01));
  CHECK(result.stalled == 2s);
  CHECK(waits.stalls().at(0).started_at == "1970-01-01T00:00:04Z");
}

TEST_CASE_METHOD(ExperimentRig, "commits that never began are not left out", "[timing]") {
  const auto result = at_100_a_second(GENERATE(1U, 5U), [&](unsigned) { clock.sleep_for(100ms); });
  CHECK(static_cast<double>(result.operations + result.unfinished) == Approx(1050).margin(60));
  CHECK(result.latency.count == result.operations + result.unfinished);
  CHECK(result.latency.p50 > 4s);
  CHECK(*result.rate.per_second == Approx(10).epsilon(0.06));
  CHECK(waits.stalls().empty());
}

TEST_CASE_METHOD(ExperimentRig, "a held turn goes on until it is let go", "[timing]") {
  std::atomic<bool> hold = true;
  int done = 0;
  const auto result = at_100_a_second(1, [&](unsigned) { hold = hold && ++done < 300; },
                                      {.hold = &hold, .least_time = 1s});
  CHECK(result.duration.count() == Approx(3).margin(0.03));
}

TEST_CASE_METHOD(ExperimentRig, "one client's error stops the others and reaches the caller",
                 "[timing][threads]") {
  const auto operation = [](unsigned client) {
    if (client == 3) throw MeasureError("broken");
  };
  CHECK_THROWS_AS(experiment::time_flat_out(clock, {8}, 1h, operation), MeasureError);
}

TEST_CASE_METHOD(ExperimentRig, "rounds are whole, shuffled, and end in time", "[timing]") {
  std::vector<std::size_t> order;
  const auto results = run(4, {.time = 10s, .rounds = 100, .seed = 7}, [&](Turn& turn) {
    order.push_back(turn.candidate);
    turn.flat_out({.warm_up = false}, [&](unsigned) { clock.sleep_for(110ms); });
  });
  CHECK(clock.now() <= 1s + 10s);
  for (const auto& result : results) CHECK(result.rate.rounds.size() == 22);
  CHECK(!std::equal(order.begin(), order.end() - 4, order.begin() + 4));
}

TEST_CASE_METHOD(ExperimentRig,
                 "the bytes end turns on a fast disk, and rounds if turns are too large",
                 "[timing]") {
  const std::uint64_t each = GENERATE(100U, 40'000U);
  const std::uint64_t before = os::bytes_written();
  run(2, {.time = 1h, .write_bytes = 1'000'000}, [&](Turn& turn) {
    turn.flat_out({.bytes_each = each}, [&](unsigned) {
      os::count_bytes_written(each);
      clock.sleep_for(1us);
    });
  });
  CHECK(static_cast<double>(os::bytes_written() - before) == Approx(950'000).margin(50'000));
}

TEST_CASE("processor time is read from the clock that times the turn", "[timing]") {
  const auto processor_times = [](os::Clock& clock) {
    experiment::WaitLog waits;
    std::array<Nanos, 2> used{};
    const auto nap = [&](unsigned) { clock.sleep_for(1ms); };
    experiment::Experiment(clock, waits, 2, {.time = 100ms, .rounds = 1, .least_rounds = 1})
        .run([&](Turn& turn) {
          used.at(turn.candidate) +=
              turn.candidate == 0 ? turn.flat_out({}, nap).cpu : turn.at_rate(500, {}, nap).cpu;
        });
    return used;
  };
  FakeClock fake;
  for (const Nanos used : processor_times(fake)) CHECK(used == 0ns);
  os::PauseWatch real;
  for (const Nanos used : processor_times(real)) CHECK(used > 0ns);
}

TEST_CASE_METHOD(ExperimentRig, "a turn with a pause in it is repeated, and costs no time",
                 "[timing]") {
  int done = 0;
  const auto result = run(1, {.time = 1100ms, .rounds = 10, .turn_time = 100ms}, [&](Turn& turn) {
                        turn.flat_out({}, [&](unsigned) {
                          ++done == 250 ? clock.pause_for(2s) : clock.sleep_for(1ms);
                        });
                      }).front();
  CHECK(result.rate.rounds.size() == 10);
  CHECK(result.latency.max == 1ms);
  CHECK(waits.stalls().empty());
}

TEST_CASE("the p99's interval holds the truth, though stalls come in clumps", "[timing]") {
  for (const NoisyDisk& disk : {kNoisyDisks[1], kNoisyDisks[5]}) {
    CAPTURE(disk.name);
    CHECK(p99_coverage(disk, 0s, 40) >= 0.8);
  }
}

}  // namespace

}  // namespace walprobe::testing
