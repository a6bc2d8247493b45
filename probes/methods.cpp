// Commit rate and latency of each wal_sync_method, through the WAL.
#include <algorithm>

#include "device/inspect.hpp"
#include "probes/test_log.hpp"
#include "reports/advice/contest.hpp"
#include "workload/rounds.hpp"

namespace walprobe::probes {
namespace {

// Short against a neighbour's bursts, and long against the cost of switching.
constexpr Nanos kMethodSlice = 12ms;
constexpr unsigned kFewestMethodRounds = 20;
constexpr unsigned kMostMethodRounds = 400;

struct MethodTally {
  MethodRow row;
  stats::Histogram latency;
  stats::Histogram syncs;
  std::vector<Seconds> lengths;
  std::uint64_t commits = 0;
  std::optional<std::uint64_t> device_flushes = 0;
};

class MethodsProbe {
 public:
  explicit MethodsProbe(const Context& context)
      : context_(context),
        log_(context, context.workspace.wal,
             test_segment_options(context, SyncMethod::fdatasync, context.workspace.space_bytes),
             test_log_options(context), busiest_workload(context.options()).clients) {}

  MethodsResult run() {
    list_candidates();
    const Nanos began = context_.clock.now();
    log_.store().prepare(1);
    result_.segment_creation = context_.clock.now() - began;
    result_.segment_bytes = log_.segment_bytes();
    time_unsynced_writes();
    const workload::RoundRates rates = compare();
    for (std::size_t at = 0; at < tallies_.size(); ++at)
      result_.results.push_back(finish(tallies_[at], rates[at]));
    share_noise_between_rows();
    result_.results.insert(result_.results.end(), refused_.begin(), refused_.end());
    result_.read_back = log_.read_back();
    return result_;
  }

 private:
  void list_candidates() {
    const Settings& settings = context_.settings();
    const bool any_direct = opens_direct(settings, SyncMethod::open_datasync);
    const auto refusal = any_direct ? direct_io_refusal(context_.workspace.wal) : std::nullopt;
    for (const Workload workload : workloads_of(context_.options())) {
      for (const SyncMethod method : all_values<SyncMethod>()) {
        MethodRow row{method, opens_direct(settings, method), workload};
        if (row.direct && refusal) {
          row.outcome = skipped(*refusal + "; the server could not start with these settings");
          refused_.push_back(row);
        } else {
          tallies_.push_back({row});
        }
      }
    }
  }

  void time_unsynced_writes() {
    if (tallies_.empty()) return;
    log_.store().set_policy(wal::kUnsynced);
    const Slice slice = log_.commit_for(tallies_.front().row.workload, kMethodSlice, kMiB);
    result_.unsynced_write = latency_of(slice.counters.flushes);
  }

  workload::RoundRates compare() {
    const Nanos deadline = context_.deadline - context_.budget / 50;
    const auto slices = static_cast<std::size_t>(context_.budget / kMethodSlice);
    const auto rounds = static_cast<unsigned>(
        std::clamp<std::size_t>(slices / std::max<std::size_t>(tallies_.size(), 1),
                                kFewestMethodRounds, kMostMethodRounds));
    const auto settled = [&](const workload::RoundRates& rates) {
      return rates.front().size() >= std::max(kFewestMethodRounds, rounds / 5) &&
             answer_is_clear(rates);
    };
    return workload::interleave(context_.clock, {deadline, context_.seed(), rounds, settled},
                                tallies_.size(), [&](std::size_t at, Nanos slice) {
                                  return take_turn(
                                      tallies_[at], slice,
                                      context_.write_limit_bytes / rounds / tallies_.size());
                                });
  }

  double take_turn(MethodTally& tally, Nanos time, std::uint64_t write_limit_bytes) {
    log_.store().set_policy(wal::policy_of(tally.row.method, tally.row.direct));
    // Done here first, so that the flushes of recycling are not counted as the method's.
    log_.release_all();
    log_.prepare(log_.segment_bytes() / 2);
    const auto before = device::flush_count(context_.so_far.target);
    const Slice slice = log_.commit_for(tally.row.workload, time, write_limit_bytes);
    const auto after = device::flush_count(context_.so_far.target);
    if (!before || !after) tally.device_flushes.reset();
    if (tally.device_flushes) *tally.device_flushes += *after - *before;
    tally.latency.merge(slice.timing.latency);
    tally.lengths.push_back(slice.timing.measured);
    tally.syncs.merge(slice.counters.flushes);
    tally.commits += slice.timing.operations;
    return slice.timing.per_second;
  }

  // Looking after every round invites a lucky stop, so this asks for far more than the final 95%.
  bool answer_is_clear(const workload::RoundRates& rates) const {
    std::vector<MethodRow> rows;
    for (std::size_t at = 0; at < tallies_.size(); ++at) {
      rows.push_back(tallies_[at].row);
      rows.back().commits.rounds = rates[at];
    }
    return std::ranges::none_of(all_values<SyncMethod>(), [&](SyncMethod method) {
      return method != SyncMethod::fdatasync &&
             advice::challenge(rows, method, 0.99).standing == advice::Standing::undecided;
    });
  }

  static MethodRow finish(const MethodTally& tally, const std::vector<double>& rounds) {
    MethodRow row = tally.row;
    if (rounds.empty()) {
      row.outcome = skipped("time ran out; raise --time");
      return row;
    }
    row.commits = rate_of(rounds, tally.lengths);
    row.latency = latency_of(tally.latency);
    row.sync_latency = latency_of(tally.syncs);
    const auto syncs = static_cast<double>(tally.syncs.count());
    row.commits_per_sync = static_cast<double>(tally.commits) / syncs;
    if (tally.device_flushes)
      row.flushes_per_sync = static_cast<double>(*tally.device_flushes) / syncs;
    return row;
  }

  void share_noise_between_rows() {
    std::vector<Rate*> rates;
    rates.reserve(result_.results.size());
    for (MethodRow& row : result_.results) rates.push_back(&row.commits);
    share_noise(rates);
  }

  const Context& context_;
  TestLog log_;
  std::vector<MethodTally> tallies_;
  std::vector<MethodRow> refused_;
  MethodsResult result_;
};

}  // namespace

MethodsResult probe_methods(const Context& context) { return MethodsProbe(context).run(); }

}  // namespace walprobe::probes
