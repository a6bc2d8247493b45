// Disks whose true figures are known, and the schedules of `methods` and `load` on them.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "experiment/experiment.hpp"
#include "stats/judge.hpp"
#include "tests/support/fake_clock.hpp"

namespace walprobe::testing {

// A sync takes about a millisecond.
struct NoisyDisk {
  const char* name;
  Seconds spell{};  // Neighbours double that for half of the time, in spells of this mean length.
  double drift_per_second = 0;
  double stall_chance = 0;  // Of a sync taking 30 ms more.
  Seconds freeze_gap{};     // The mean time between freezes of 200 ms.

  // Of one client, over its first `time`.
  double true_rate(Seconds time) const {
    const double slowing = drift_per_second * time.count();
    return (spell > 0s ? 0.75 : 1) * (slowing > 0 ? std::log1p(slowing) / slowing : 1) /
           (1e-3 + 0.03 * stall_chance);
  }
};

inline constexpr std::array kNoisyDisks{NoisyDisk{"noisy"},
                                        NoisyDisk{"a 30 ms stall in one sync of 500", 0s, 0, 0.002},
                                        NoisyDisk{"0.2 s busy spells", 0.2s},
                                        NoisyDisk{"2 s busy spells", 2s},
                                        NoisyDisk{"slowing by 3% a second", 0s, 0.03},
                                        NoisyDisk{"a 200 ms freeze every 3 s or so", 0s, 0, 0, 3s}};

class NoisyRun {
 public:
  NoisyRun(const NoisyDisk& disk, std::uint64_t seed)
      : disk_(disk), seed_(seed), random_(seed, 1) {}

  Seconds elapsed() { return clock_.now() - 1s; }

  Seconds sync_time(Seconds now) {
    for (; disk_.spell > 0s && now > spell_ends_; busy_ = !busy_)
      spell_ends_ += disk_.spell * random_.exponential();
    while (disk_.freeze_gap > 0s && now > thaw_)
      thaw_ += 200ms + disk_.freeze_gap * random_.exponential();
    const Seconds frozen = thaw_ > now && thaw_ - now < 200ms ? thaw_ - now : 0s;
    const double slowness =
        (disk_.spell > 0s && busy_ ? 2 : 1) * (1 + disk_.drift_per_second * now.count());
    const Seconds stall = random_.chance(disk_.stall_chance) ? 30ms : 0ms;
    return frozen + (0.7ms + 0.3ms * random_.exponential() + stall) * slowness;
  }

  // Twelve rows, of which the second is truly 20% faster. It stops early as `methods` does.
  std::vector<Rate> methods(Nanos time) {
    const auto clear = [](const experiment::Experiment& so_far) {
      return so_far.rounds_done() >= 20 && is_clear(so_far);
    };
    const auto results =
        experiment::Experiment(clock_, waits_, 12,
                               {.time = time,
                                .rounds = static_cast<unsigned>(time / 12ms / 12),
                                .settled = clear,
                                .seed = seed_})
            .run([&](experiment::Turn& turn) {
              turn.flat_out({}, [&](unsigned) { sync(turn.candidate == 1 ? 1.2 : 1); });
            });
    std::vector<Rate> rates(results.size());
    std::ranges::transform(results, rates.begin(), &experiment::Result::rate);
    std::vector<Rate*> together(rates.size());
    std::ranges::transform(rates, together.begin(), [](Rate& rate) { return &rate; });
    share_noise(together);
    return rates;
  }

  // The first of three rows at 250 a second, with the time that `load` gives each.
  Latency idle_row() {
    const double idle = waits_.has_enough_quiet_time() ? 1.5 : 3.3;
    experiment::Experiment rows(clock_, waits_, 3,
                                {.time = to_nanos(4.7s + 1s * idle),
                                 .rounds = 3,
                                 .least_rounds = 3,
                                 .shares = {idle, 3.2, 1.5},
                                 .seed = seed_});
    rows.tally(1).beside_other_load = rows.tally(2).beside_other_load = true;
    return rows
        .run([&](experiment::Turn& turn) { turn.at_rate(250, {}, [&](unsigned) { sync(1); }); })
        .front()
        .latency;
  }

 private:
  static bool is_clear(const experiment::Experiment& so_far) {
    std::array<Rate, 12> rates;
    for (std::size_t at = 0; at < rates.size(); ++at) rates.at(at) = so_far.rate(at);
    for (std::size_t method = 1; method < 4; ++method) {
      std::vector<stats::Pairing> rows;
      for (std::size_t first = 0; first < rates.size(); first += 4)
        rows.push_back({&rates.at(first + method), &rates.at(first)});
      if (stats::judge(rows, 9, 0.99) == stats::Ruling::cannot_tell) return false;
    }
    return true;
  }

  void sync(double speed) { clock_.sleep_for(to_nanos(sync_time(elapsed()) / speed)); }

  NoisyDisk disk_;
  std::uint64_t seed_;
  Random random_;
  bool busy_ = random_.chance(0.5);
  Seconds spell_ends_ = disk_.spell * random_.exponential();
  Seconds thaw_{};
  FakeClock clock_;
  experiment::WaitLog waits_;
};

// By a plain queue that shares no code with the experiment: 250 commits a second from `start` on.
inline double true_p99_us(const NoisyDisk& disk, Seconds start) {
  std::vector<double> waits;
  for (std::uint64_t seed = 1'000'000; seed < 1'000'100; ++seed) {
    NoisyRun run(disk, seed);
    Random random(seed);
    Seconds free = start;
    for (int commit = 0; commit < 1575; ++commit) {
      const Seconds due = start + 4ms * (commit + random.fraction());
      free = std::max(free, due) + run.sync_time(std::max(free, due));
      waits.push_back(Micros(free - due).count());
    }
  }
  const auto p99 = waits.begin() + std::ssize(waits) * 99 / 100;
  std::ranges::nth_element(waits, p99);
  return *p99;
}

inline bool covers(const Interval& interval, double truth) {
  return interval[0] <= truth && truth <= interval[1];
}

// The share of seeded runs whose interval holds the truth.
inline double p99_coverage(const NoisyDisk& disk, Nanos methods_time, std::uint64_t runs) {
  std::map<long, double> truths;  // A disk that drifts has another for each second.
  double covered = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    NoisyRun run(disk, seed);
    if (methods_time > 0ns) run.methods(methods_time);
    const long start = disk.drift_per_second > 0 ? std::lround(run.elapsed().count()) : 10;
    if (!truths.contains(start)) truths[start] = true_p99_us(disk, 1s * start);
    covered += covers(run.idle_row().p99_ci95.value(), truths[start]) ? 1 : 0;
  }
  return covered / static_cast<double>(runs);
}

}  // namespace walprobe::testing
