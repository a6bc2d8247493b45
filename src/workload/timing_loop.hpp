// The one timing loop. Every timed write, sync and commit is an Operation in it.
#pragma once

#include <atomic>
#include <functional>
#include <limits>

#include "os/clock.hpp"
#include "stats/histogram.hpp"
#include "stats/time_series.hpp"

namespace walprobe::workload {

// Called from one thread per client; from the caller's own if there is only one.
using Operation = std::function<void(unsigned client)>;

// Between one commit and the next, a server answers its client and runs the next statement. That
// takes about this long on a local socket, and is why those just released miss the next flush.
constexpr Nanos kClientPause = 50us;

struct LoopPlan {
  unsigned clients = 1;
  Nanos duration{};
  // For each client. Ends the loop early, to bound what a very fast disk gets written.
  std::uint64_t most_operations = std::numeric_limits<std::uint64_t>::max();
  // If set, the loop also ends when this becomes true.
  const std::atomic<bool>* abort = nullptr;
};

// Each client goes as fast as it can, and times at least one operation.
struct ClosedLoop {
  Nanos pause{};
  // One untimed operation first, which pays for whatever ran before.
  bool warm_up = true;
};

struct ClosedResult {
  double per_second = 0;
  Seconds measured{};            // The time that the rate is taken over.
  std::uint64_t operations = 0;  // Warm-up included.
  Nanos elapsed{};
  Nanos cpu{};  // Used by the whole process meanwhile.
  stats::Histogram latency;
};

ClosedResult run_closed(os::Clock& clock, const LoopPlan& plan, ClosedLoop loop,
                        const Operation& operation);

// Operations fall due at a fixed rate, and each is timed from then, so that a stall counts against
// all that it delays.
struct FixedRate {
  double per_second = 0;
  std::uint64_t seed = 0;
  // If set, the loop outlasts its duration for as long as this is true.
  const std::atomic<bool>* hold = nullptr;
};

struct FixedRateResult {
  Nanos started{};
  Nanos elapsed{};
  std::uint64_t completed = 0;
  // Not begun when time ran out. They are in `latency` and `by_due_time`, with their wait so far.
  std::uint64_t unfinished = 0;
  stats::Histogram latency;
  stats::TimeSeries by_due_time;
  stats::TimeSeries by_completion;

  // Completions per second in consecutive equal parts of the time. Their mean is the achieved rate.
  std::vector<double> rates(std::size_t parts) const;
};

FixedRateResult run_fixed_rate(os::Clock& clock, const LoopPlan& plan, FixedRate rate,
                               const Operation& operation);

}  // namespace walprobe::workload
