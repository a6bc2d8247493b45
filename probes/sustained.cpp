// Commits and checkpoints, flat out, to see whether the disk keeps its pace.
#include <algorithm>
#include <cmath>
#include <mutex>

#include "os/files/wear.hpp"
#include "probes/scratch_database.hpp"
#include "stats/interval.hpp"
#include "stats/step.hpp"

namespace walprobe::probes {
namespace {

// The windows double in width when there would be more, so hours take no more room than minutes.
constexpr Nanos kFirstWindow = 250ms;
constexpr std::size_t kMostWindows = 1024;
// A drive's fast cache can absorb a small working set for ever, so it grows with the time.
constexpr double kRelationBytesPerSecond = kMiB;
constexpr std::size_t kCapacityRounds = 20;

std::vector<double> window_rates(const stats::TimeSeries& completions, Nanos duration) {
  std::vector<double> rates(static_cast<std::size_t>(duration / completions.width()));
  for (std::size_t at = 0; at < std::min(rates.size(), completions.windows().size()); ++at) {
    rates[at] =
        static_cast<double>(completions.windows()[at].count) / Seconds(completions.width()).count();
  }
  return rates;
}

Rate capacity_of(std::span<const double> rates) {
  std::vector<double> rounds;
  const std::size_t count = std::min(kCapacityRounds, rates.size());
  for (std::size_t round = 0; round < count; ++round) {
    const std::size_t first = rates.size() * round / count;
    rounds.push_back(stats::mean(rates.subspan(first, rates.size() * (round + 1) / count - first)));
  }
  return rate_of(std::move(rounds));
}

void find_slowdown(SustainedResult& result) {
  // Shorter than this, it may be one stall.
  const Seconds lasting = std::max<Seconds>(3s, *result.duration / 20);
  const auto step = stats::find_step_down(
      result.series, static_cast<std::size_t>(std::ceil(lasting / *result.window)));
  if (step)
    result.slowdown =
        Slowdown{*result.window * static_cast<double>(step->at), step->after / step->before};
  result.capacity = capacity_of(std::span(result.series).subspan(step ? step->at : 0));
}

class SustainedProbe {
 public:
  explicit SustainedProbe(const Context& context)
      : context_(context),
        written_before_(os::bytes_written()),
        result_{.method = method_in_use(context),
                .workload = busiest_workload(context.options()),
                .write_limit_bytes = context.write_limit_bytes},
        database_(context, {.method = result_.method,
                            .workload = result_.workload,
                            .table_bytes = static_cast<std::uint64_t>(
                                kRelationBytesPerSecond * Seconds(context.budget).count()),
                            .fill_time = context.share(0.05)}) {}

  SustainedResult run() {
    database::CycleRunner runner = start_database();
    commit_until_deadline(runner);
    runner.cancel();
    // The last one was cut short.
    result_.checkpoints = std::max<std::size_t>(runner.finish().checkpoints.size(), 1) - 1;

    result_.bytes_written = os::bytes_written() - written_before_;
    result_.reached_write_limit = result_.bytes_written >= result_.write_limit_bytes;
    find_slowdown(result_);
    result_.read_back = database_.wal().read_back();
    return result_;
  }

 private:
  // The checkpoints go by the commits, as they do where the WAL forces them. Each has a quarter of
  // the tables' pages, and most commits change one that is not yet dirty, so the pace has no
  // sawtooth.
  database::CycleRunner start_database() {
    constexpr double kAnyRate = 1000;
    const double bytes = std::min({forcing_wal_bytes(context_.settings()),
                                   database_.shape().pages / 4.0 * kPageBytes,
                                   static_cast<double>(context_.workspace.space_bytes) / 16});
    const double commits =
        std::max(bytes / static_cast<double>(most_written_by(result_.workload)), 1.0);
    database_.wal().prepare(2 * static_cast<std::uint64_t>(bytes) +
                            database_.wal().segment_bytes());
    database::Cycle cycle =
        database_.commits_and_checkpoint(kAnyRate, commits, Seconds(commits / kAnyRate));
    if (context_.settings().full_page_writes) cycle.slices.front().images = kAnyRate;
    return {database_.parts(),
            cycle,
            {.until = Seconds::max(), .follows_commits = true, .seed = context_.seed()}};
  }

  void commit_until_deadline(database::CycleRunner& runner) {
    const Nanos began = context_.clock.running();
    const Nanos time = std::max(context_.left(), kFirstWindow);
    const unsigned clients = result_.workload.clients;
    stats::TimeSeries completions(kFirstWindow, kMostWindows);
    std::mutex mutex;
    std::atomic<bool> abort = false;
    const auto take_turn = [&](experiment::Turn& turn) {
      database_.wal().require_time_for(turn, result_.workload);
      const stats::TimeSeries before = completions;
      const Nanos zero = context_.clock.now() - to_nanos(result_.duration.value_or(0s));
      const auto commit = [&](unsigned client) {
        runner.transact(client);
        if (runner.failed() || os::bytes_written() - written_before_ >= result_.write_limit_bytes)
          abort = true;
        const std::lock_guard lock(mutex);
        completions.record(context_.clock.now() - zero, 0ns);
      };
      const Nanos elapsed = turn.flat_out({.clients = clients,
                                           .abort = &abort,
                                           .pause = checkpoint::kClientPause,
                                           .warm_up = false},
                                          commit)
                                .elapsed;
      turn.add_syncs(database_.wal().log().take_counters().flushes);
      if (turn.counts()) {
        result_.duration = result_.duration.value_or(0s) + elapsed;
      } else {
        completions = before;
      }
    };
    const auto rounds = static_cast<unsigned>(std::clamp<Nanos::rep>(time / 1s, 1, kMostWindows));
    auto experiment = context_.experiment(
        1, {.time = time + time / rounds / 2,
            .rounds = rounds,
            .turn_time = time / rounds,
            .settled = [&](const experiment::Experiment&) { return abort.load(); }});
    experiment.tally(0).beside_other_load = true;
    result_.latency = experiment.run(take_turn).front().latency;
    result_.setup = began - context_.started;
    result_.window = completions.width();
    result_.series = window_rates(completions, to_nanos(*result_.duration));
  }

  const Context& context_;
  std::uint64_t written_before_;
  SustainedResult result_;
  ScratchDatabase database_;
};

}  // namespace

SustainedResult measure(const Context& context, Ask<SustainedResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  return SustainedProbe(context).run();
}

}  // namespace walprobe::probes
