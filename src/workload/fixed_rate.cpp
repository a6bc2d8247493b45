#include <algorithm>
#include <mutex>

#include "base/random.hpp"
#include "os/signals.hpp"
#include "workload/threads.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::workload {
namespace {

constexpr std::size_t kSeriesWindows = 160;

FixedRateResult empty_result(Nanos duration) {
  // Room to run over by half before the windows widen.
  const stats::TimeSeries series(std::max<Nanos>(duration / 100, 1us), kSeriesWindows);
  return {.by_due_time = series, .by_completion = series};
}

// Hands each arrival to whichever client is free. Times count from the start of the loop.
class Arrivals {
 public:
  Arrivals(const LoopPlan& plan, FixedRate rate)
      : rate_(rate), end_(plan.duration), grace_(plan.duration / 10) {}

  // At a random moment within its own turn: the rate is exact, yet never in step with a platter.
  Nanos take() {
    const std::uint64_t turn = next_++;
    return to_nanos(Seconds((static_cast<double>(turn) + Random(rate_.seed, turn).fraction()) /
                            rate_.per_second));
  }

  Nanos end(Nanos now) {
    const std::lock_guard lock(mutex_);
    constexpr Nanos kExtension = 10ms;
    if (now >= end_ && rate_.hold != nullptr && *rate_.hold) end_ = now + kExtension;
    return end_;
  }
  // How long after the end a backlog may still be worked off.
  Nanos grace() const { return grace_; }

 private:
  FixedRate rate_;
  std::atomic<std::uint64_t> next_ = 0;
  std::mutex mutex_;
  Nanos end_;
  Nanos grace_;
};

void record_unfinished(FixedRateResult& result, Nanos due, Nanos now) {
  ++result.unfinished;
  result.latency.record(now - due);
  result.by_due_time.record(due, now - due);
}

void merge_results(FixedRateResult& into, const FixedRateResult& part) {
  into.completed += part.completed;
  into.unfinished += part.unfinished;
  into.latency.merge(part.latency);
  into.by_due_time.merge(part.by_due_time);
  into.by_completion.merge(part.by_completion);
}

}  // namespace

FixedRateResult run_fixed_rate(os::Clock& clock, const LoopPlan& plan, FixedRate rate,
                               const Operation& operation) {
  FixedRateResult total = empty_result(plan.duration);
  std::vector<FixedRateResult> parts(plan.clients, total);
  Arrivals arrivals(plan, rate);
  std::atomic<bool> stop = false;
  const auto elapsed = [&] { return clock.now() - total.started; };
  const auto client = [&](unsigned number) {
    FixedRateResult& part = parts[number];
    for (Nanos due = arrivals.take(); !stop && (plan.abort == nullptr || !*plan.abort);) {
      os::throw_if_interrupted();
      const Nanos now = elapsed();
      const Nanos end = arrivals.end(now);
      if (now >= end && due >= end) return;
      if (now < due) {
        clock.sleep_until(total.started + std::min({due, end, now + 50ms}));
        continue;
      }
      if (now >= end + arrivals.grace()) {
        record_unfinished(part, due, now);
      } else {
        operation(number);
        const Nanos done = elapsed();
        part.latency.record(done - due);
        part.by_due_time.record(due, done - due);
        part.by_completion.record(done, done - due);
        if (++part.completed >= plan.most_operations) stop = true;
      }
      due = arrivals.take();
    }
  };
  run_together(plan.clients, stop, [&] { total.started = clock.now(); }, client);
  total.elapsed = elapsed();
  for (const FixedRateResult& part : parts) merge_results(total, part);
  return total;
}

std::vector<double> FixedRateResult::rates(std::size_t parts) const {
  std::vector<double> counts(parts);
  const Seconds length = Seconds(std::max(elapsed, 1ns)) / static_cast<double>(parts);
  Seconds from{};
  for (const auto& window : by_completion.windows()) {
    // A window that straddles two parts is shared between them.
    const Seconds to =
        std::max<Seconds>(std::min<Seconds>(from + by_completion.width(), elapsed), from + 1ns);
    for (std::size_t part = 0; part < parts; ++part) {
      const Seconds begins = length * static_cast<double>(part);
      const Seconds overlap = std::min(to, begins + length) - std::max(from, begins);
      if (overlap > 0s) counts[part] += static_cast<double>(window.count) * (overlap / (to - from));
    }
    from += by_completion.width();
  }
  for (double& count : counts) count /= length.count();
  return counts;
}

}  // namespace walprobe::workload
