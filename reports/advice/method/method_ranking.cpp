#include "reports/advice/method/method_ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

// A real sync goes to the device, so it must take longer than a write to the page cache.
std::optional<std::string> doubt_from_cost(const MethodsResult& engine, SyncMethod method) {
  if (!engine.unsynced_write || !engine.unsynced_write->p50 || engine.results.empty()) return {};
  const CommitPattern first = engine.results.front().workload;
  const MethodRow* row = find_row(engine.results, method, first);
  const MethodRow* baseline = find_row(engine.results, SyncMethod::fdatasync, first);
  if (row == nullptr || baseline == nullptr) return {};
  const auto& cost = row->sync_latency.p50;
  const Micros unsynced = *engine.unsynced_write->p50;
  if (!cost || *cost > 2 * unsynced || baseline->sync_latency.p50 < 1.25 * *cost) return {};
  return fmt::format("its synced write takes {}, about as long as an unsynced one ({})",
                     format_duration(*cost), format_duration(unsynced));
}

bool has_native_fua(const Target& target) {
  const auto is_leaf = [](const Device& device) { return device.leaf; };
  return std::ranges::any_of(target.devices, is_leaf) &&
         std::ranges::all_of(target.devices, [](const Device& device) {
           return !device.leaf || device.fua.value_or(false);
         });
}

void weigh_flushes(const Report& report, const MethodsResult& engine, Challenger& challenger) {
  for (const MethodRow& row : engine.results) {
    const MethodRow* baseline = find_row(engine.results, SyncMethod::fdatasync, row.workload);
    if (row.method != challenger.method || baseline == nullptr) continue;
    // Other processes add flushes of their own, so anything from one per sync up is enough.
    const double expected = std::min(baseline->flushes_per_sync.value_or(0), 1.0);
    if (expected < 0.5 || row.flushes_per_sync.value_or(expected) >= expected / 2) continue;
    if (row.direct && has_native_fua(report.target)) {
      challenger.relies_on_fua = true;
    } else {
      challenger.doubt =
          fmt::format("the device saw {:.2f} flushes per sync, against {:.2f} for fdatasync",
                      *row.flushes_per_sync, *baseline->flushes_per_sync);
    }
  }
}

void weigh_doubts(const Report& report, Challenger& challenger) {
  if (const MethodsResult* engine = if_ok(report.probes.methods)) {
    challenger.doubt = doubt_from_cost(*engine, challenger.method);
    if (!challenger.doubt) weigh_flushes(report, *engine, challenger);
  }
  if (std::ranges::count(report.target.disabled_methods, challenger.method) > 0) {
    challenger.doubt = syncs_by_flag(challenger.method)
                           ? "its sync flag is dropped when a file is opened"
                           : "its sync call is intercepted and does nothing";
  }
}

}  // namespace

Challenger challenge(const Report& report, SyncMethod method, SyncMethod holder) {
  const std::vector<const MethodRow*> rows = deciding_rows(report);
  Challenger challenger{.method = method};
  const std::vector<stats::Pairing> pairings = pairings_of(rows, method, holder);
  for (const auto& [candidate, baseline] : pairings) {
    const MethodRow* row =
        *std::ranges::find(rows, candidate, [](const MethodRow* any) { return &any->commits; });
    challenger.matches.push_back({row->workload, stats::gain_of(*candidate, *baseline)});
  }
  const auto held = static_cast<std::size_t>(std::ranges::count(rows, holder, &MethodRow::method));
  challenger.ruling = stats::judge(pairings, rows.size() - held);
  return challenger;
}

std::vector<Challenger> challengers(const Report& report) {
  std::vector<Challenger> all;
  for (const SyncMethod method : all_values<SyncMethod>()) {
    if (method == SyncMethod::fdatasync) continue;
    Challenger challenger = challenge(report, method, SyncMethod::fdatasync);
    if (challenger.matches.empty()) continue;
    weigh_doubts(report, challenger);
    all.push_back(std::move(challenger));
  }
  return all;
}

}  // namespace walprobe::advice
