// Commit rate and latency of each wal_sync_method, through the WAL.
#include <algorithm>

#include "device/activity.hpp"
#include "device/inspect.hpp"
#include "probes/scratch_log.hpp"
#include "reports/model/report_lookups.hpp"
#include "stats/judge.hpp"

namespace walprobe::probes {
namespace {

// A turn is shorter than a noisy neighbour's bursts, and much longer than a change of method.
constexpr Nanos kMethodTurn = 12ms;
constexpr unsigned kFewestMethodRounds = 20;
constexpr unsigned kMostMethodRounds = 400;

struct MethodCounts {
  double commits = 0;
  double syncs = 0;
  std::optional<double> device_flushes = 0;
};

class MethodsProbe {
 public:
  explicit MethodsProbe(const Context& context)
      : context_(context),
        log_(context, context.workspace.wal,
             scratch_segment_options(context, SyncMethod::fdatasync, context.workspace.space_bytes),
             scratch_log_options(context), busiest_workload(context.options()).clients) {}

  MethodsResult run() {
    const std::vector<MethodRow> refused = list_candidates();
    if (rows_.empty()) return {failed(*refused.front().outcome.reason), refused};
    MethodsResult result{.unsynced_write = time_unsynced_writes(),
                         .segment_creation = log_.segment_creation(),
                         .segment_bytes = log_.segment_bytes()};
    compare();
    result.results = rows_;
    result.results.insert(result.results.end(), refused.begin(), refused.end());
    result.read_back = log_.read_back();
    return result;
  }

 private:
  // Returns the rows that cannot run.
  std::vector<MethodRow> list_candidates() {
    const Settings& settings = context_.settings();
    const bool any_direct = opens_direct(settings, SyncMethod::open_datasync);
    const auto refusal = any_direct ? direct_io_refusal(context_.workspace.wal) : std::nullopt;
    std::vector<MethodRow> refused;
    for (const CommitPattern workload : workloads_of(context_.options())) {
      for (const SyncMethod method : all_values<SyncMethod>()) {
        MethodRow row{method, opens_direct(settings, method), workload};
        if (row.direct && refusal)
          row.outcome = skipped(*refusal + "; the server could not start with these settings");
        (row.outcome.ok() ? rows_ : refused).push_back(row);
      }
    }
    counts_.resize(rows_.size());
    return refused;
  }

  Latency time_unsynced_writes() {
    const CommitPattern workload = rows_.front().workload;
    log_.store().set_policy(wal::kUnsynced);
    const auto take_turn = [&](experiment::Turn& turn) {
      log_.commit_flat_out(
          turn, {workload.clients,
                 std::min<std::uint64_t>(workload.commit_bytes, kMiB / workload.clients)});
    };
    return context_.experiment(1, {.time = kMethodTurn, .write_bytes = kMiB, .rounds = 1})
        .run(take_turn)
        .front()
        .sync_latency;
  }

  void compare() {
    const auto turns = static_cast<std::size_t>(context_.budget / kMethodTurn);
    const auto rounds = static_cast<unsigned>(
        std::clamp<std::size_t>(turns / rows_.size(), kFewestMethodRounds, kMostMethodRounds));
    const auto settled = [&](const experiment::Experiment& so_far) {
      return so_far.rounds_done() >= std::max(kFewestMethodRounds, rounds / 5) &&
             answer_is_clear(so_far, rows_);
    };
    const auto results =
        context_
            .experiment(rows_.size(), {.time = context_.left() - context_.share(0.02),
                                       .rounds = rounds,
                                       .settled = settled})
            .run([&](experiment::Turn& turn) { take_turn(turn); });
    std::vector<Rate*> rates;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      fill_in(rows_[at], results[at], counts_[at]);
      rates.push_back(&rows_[at].commits);
    }
    share_noise(rates);
  }

  void take_turn(experiment::Turn& turn) {
    const MethodRow& row = rows_[turn.candidate];
    // Done here first, so that the flushes of recycling are not counted as the method's.
    turn.watch([&] {
      log_.store().set_policy(wal::policy_of(row.method, row.direct));
      log_.release_all();
    });
    log_.prepare(log_.segment_bytes() / 2);
    const auto before = device::flush_count(context_.so_far.target, context_.system);
    const Commits commits = log_.commit_flat_out(turn, row.workload);
    const auto after = device::flush_count(context_.so_far.target, context_.system);
    MethodCounts& counts = counts_[turn.candidate];
    if (!before || !after) counts.device_flushes.reset();
    if (counts.device_flushes) *counts.device_flushes += static_cast<double>(*after - *before);
    counts.commits += static_cast<double>(commits.count);
    counts.syncs += static_cast<double>(commits.counters.flushes.count());
  }

  static void fill_in(MethodRow& row, const experiment::Result& result,
                      const MethodCounts& counts) {
    if (!result.measured()) {
      row.outcome = out_of_time();
      return;
    }
    row.commits = result.rate;
    row.latency = result.latency;
    row.sync_latency = result.sync_latency;
    row.commits_per_sync = counts.commits / counts.syncs;
    if (counts.device_flushes) row.flushes_per_sync = *counts.device_flushes / counts.syncs;
  }

  // Testing after every round makes a false result likelier, so this needs 99% confidence and not
  // the final 95%.
  static bool answer_is_clear(const experiment::Experiment& so_far, std::vector<MethodRow> rows) {
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at].commits = so_far.rate(at);
    std::vector<const MethodRow*> all;
    all.reserve(rows.size());
    for (const MethodRow& row : rows) all.push_back(&row);
    const std::size_t challengers = rows.size() - rows.size() / all_values<SyncMethod>().size();
    return std::ranges::none_of(all_values<SyncMethod>(), [&](SyncMethod method) {
      return method != SyncMethod::fdatasync &&
             stats::judge(pairings_of(all, method, SyncMethod::fdatasync), challengers, 0.99) ==
                 stats::Ruling::cannot_tell;
    });
  }

  const Context& context_;
  ScratchLog log_;
  std::vector<MethodRow> rows_;
  std::vector<MethodCounts> counts_;
};

}  // namespace

MethodsResult measure(const Context& context, Ask<MethodsResult>) {
  return MethodsProbe(context).run();
}

}  // namespace walprobe::probes
