#include "reports/advice/contest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

// With fewer rounds, one lucky spell could change a fleet's configuration.
constexpr std::size_t kFewestRoundsToWin = 8;

Settings settings_of(const Report& report) {
  return report.run ? report.run->settings : Settings{};
}

// A real sync is a trip to the device, which a write to the page cache never is.
std::optional<std::string> doubt_from_cost(const MethodsResult& engine, SyncMethod method) {
  if (!engine.unsynced_write || !engine.unsynced_write->p50 || engine.results.empty()) return {};
  const Workload first = engine.results.front().workload;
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
                           : "its sync call is stubbed out";
  }
}

}  // namespace

Basis basis_of(const Report& report) {
  if (report.recommendation.basis == Basis::imported) return Basis::imported;
  const auto& server = report.probes.postgres;
  return server && server->outcome.status != Status::skipped ? Basis::postgres : Basis::engine;
}

std::vector<MethodRow> deciding_rows(const Report& report) {
  const Basis basis = basis_of(report);
  std::vector<MethodRow> rows;
  if (basis == Basis::postgres) {
    if (const auto* server = if_ok(report.probes.postgres)) rows = server->results;
  } else if (const auto* engine = if_ok(report.probes.methods)) {
    rows = engine->results;
  }
  const Settings settings = settings_of(report);
  std::erase_if(rows, [&](const MethodRow& row) {
    return !row.outcome.ok() || !row.commits.per_second ||
           (basis == Basis::engine && row.direct != opens_direct(settings, row.method));
  });
  return rows;
}

const MethodRow* find_row(const std::vector<MethodRow>& rows, SyncMethod method,
                          Workload workload) {
  const auto found = std::ranges::find_if(rows, [&](const MethodRow& row) {
    return row.method == method && row.workload == workload && row.outcome.ok();
  });
  return found == rows.end() ? nullptr : &*found;
}

Challenger challenge(const std::vector<MethodRow>& rows, SyncMethod method, double confidence) {
  Challenger challenger{.method = method};
  // Every other row is a chance of a lucky win, and the confidence must hold for all of them
  // together.
  const auto chances = static_cast<double>(
      std::ssize(rows) - std::ranges::count(rows, SyncMethod::fdatasync, &MethodRow::method));
  bool clearly_better = false;
  bool maybe_better = false;
  bool clearly_worse = false;
  for (const MethodRow& row : rows) {
    const MethodRow* baseline = find_row(rows, SyncMethod::fdatasync, row.workload);
    if (row.method != method || baseline == nullptr) continue;
    const auto& rounds = row.commits.rounds;
    challenger.matches.push_back({row.workload, ratio_of(rounds, baseline->commits.rounds)});
    const auto ratio = stats::paired_ratio(rounds, baseline->commits.rounds, confidence);
    const auto strict =
        stats::paired_ratio(rounds, baseline->commits.rounds, 1 - (1 - confidence) / chances);
    clearly_better |= strict && strict->low >= kMargin && rounds.size() >= kFewestRoundsToWin;
    maybe_better |= !ratio || ratio->high >= kMargin;
    clearly_worse |= ratio && ratio->high < 1 && ratio->value * kMargin < 1;
  }
  if (clearly_worse || !maybe_better) {
    challenger.standing = Standing::no_better;
  } else if (clearly_better) {
    challenger.standing = Standing::better;
  }
  return challenger;
}

std::vector<Challenger> challengers(const Report& report) {
  const std::vector<MethodRow> rows = deciding_rows(report);
  std::vector<Challenger> all;
  for (const SyncMethod method : all_values<SyncMethod>()) {
    if (method == SyncMethod::fdatasync) continue;
    Challenger challenger = challenge(rows, method);
    if (challenger.matches.empty()) continue;
    weigh_doubts(report, challenger);
    all.push_back(std::move(challenger));
  }
  return all;
}

}  // namespace walprobe::advice
