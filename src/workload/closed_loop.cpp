#include <algorithm>

#include "os/signals.hpp"
#include "workload/threads.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::workload {
namespace {

struct alignas(64) Laps {
  Nanos began{};
  Nanos ended{};
  stats::Histogram latency;
};

// A slow disk fits only a few commits per client in a slice, and the clients' turns are staggered,
// so each client's own whole cycles give its rate. With many, the common span is exact enough, and
// does not mistake clients that took turns on a core for clients that ran at once.
double closed_rate(std::span<const Laps> clients, std::uint64_t operations) {
  constexpr std::uint64_t kManyCycles = 50;
  if (operations >= kManyCycles * clients.size()) {
    const Nanos span = std::ranges::max_element(clients, {}, &Laps::ended)->ended -
                       std::ranges::min_element(clients, {}, &Laps::began)->began;
    return static_cast<double>(operations) / Seconds(std::max(span, 1ns)).count();
  }
  double rate = 0;
  for (const Laps& laps : clients) {
    rate += static_cast<double>(laps.latency.count()) /
            Seconds(std::max(laps.ended - laps.began, 1ns)).count();
  }
  return rate;
}

}  // namespace

ClosedResult run_closed(os::Clock& clock, const LoopPlan& plan, ClosedLoop loop,
                        const Operation& operation) {
  std::vector<Laps> clients(plan.clients);
  std::atomic<bool> stop = false;
  Nanos started{};
  Nanos cpu_before{};
  const auto client = [&](unsigned number) {
    Laps& laps = clients[number];
    if (loop.warm_up) operation(number);
    Nanos now = laps.began = clock.now();
    do {
      os::throw_if_interrupted();
      if (loop.pause > 0ns) {
        clock.sleep_until(now + loop.pause);
        now = clock.now();
      }
      const Nanos began = now;
      operation(number);
      now = clock.now();
      laps.latency.record(now - began);
    } while (now < started + plan.duration && laps.latency.count() < plan.most_operations &&
             !stop.load(std::memory_order_relaxed) && (plan.abort == nullptr || !*plan.abort));
    laps.ended = now;
  };
  run_together(
      plan.clients, stop,
      [&] {
        cpu_before = os::cpu_time();
        started = clock.now();
      },
      client);

  ClosedResult result{.elapsed = clock.now() - started, .cpu = os::cpu_time() - cpu_before};
  for (const Laps& laps : clients) result.latency.merge(laps.latency);
  result.per_second = closed_rate(clients, result.latency.count());
  result.operations = result.latency.count() + (loop.warm_up ? plan.clients : 0);
  return result;
}

}  // namespace walprobe::workload
