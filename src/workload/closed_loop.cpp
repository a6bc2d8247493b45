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
// so the time is the mean of their own whole cycles. With many, the common span is exact enough,
// and does not mistake clients that took turns on a core for clients that ran at once.
Seconds measured_time(std::span<const Laps> clients, std::uint64_t operations) {
  constexpr std::uint64_t kManyCycles = 50;
  if (operations >= kManyCycles * clients.size()) {
    return std::ranges::max_element(clients, {}, &Laps::ended)->ended -
           std::ranges::min_element(clients, {}, &Laps::began)->began;
  }
  Seconds total{};
  for (const Laps& laps : clients) total += laps.ended - laps.began;
  return total / static_cast<double>(clients.size());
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
  result.measured = std::max<Seconds>(measured_time(clients, result.latency.count()), 1ns);
  result.per_second = static_cast<double>(result.latency.count()) / result.measured.count();
  result.operations = result.latency.count() + (loop.warm_up ? plan.clients : 0);
  return result;
}

}  // namespace walprobe::workload
