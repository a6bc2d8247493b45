#include "reports/advice/second_opinions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/contest.hpp"
#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

constexpr double kEngineTolerance = 0.10;
constexpr double kFioTolerance = 0.05;
// Below this, the server's own work on each commit is no longer small beside the sync.
constexpr Micros kDiskBoundSync = 500us;

bool intervals_overlap(const Rate& one, const Rate& other) {
  return one.ci95 && other.ci95 && (*one.ci95)[0] <= (*other.ci95)[1] &&
         (*other.ci95)[0] <= (*one.ci95)[1];
}

Agreement agreement_of(const MethodRow& server, const MethodRow& engine, double ratio) {
  if (std::abs(ratio - 1) <= kEngineTolerance) return Agreement::close;
  const auto& sync = engine.sync_latency.p50;
  if (ratio > 1 && sync && *sync < kDiskBoundSync) return Agreement::server_cpu_bound;
  return intervals_overlap(server.commits, engine.commits) ? Agreement::close : Agreement::apart;
}

const SideBySide* widest_gap(const std::vector<SideBySide>& pairs, Agreement agreement) {
  const SideBySide* widest = nullptr;
  for (const SideBySide& pair : pairs) {
    if (pair.agreement != agreement) continue;
    if (widest == nullptr || std::abs(pair.ratio - 1) > std::abs(widest->ratio - 1)) widest = &pair;
  }
  return widest;
}

std::string describe_gap(const SideBySide& pair) {
  return fmt::format("the engine made {} commits a second and the server {} ({}, {})",
                     format_number(*pair.engine.commits.per_second),
                     format_number(*pair.server.commits.per_second), name(pair.server.method),
                     describe(pair.server.workload));
}

std::string likely_cause(const Report& report, const SideBySide& pair) {
  const bool journals =
      pair.server.method == SyncMethod::fsync || pair.server.method == SyncMethod::open_sync;
  const bool spins = std::ranges::any_of(report.target.devices, [](const Device& device) {
    return device.leaf && device.rotational.value_or(false);
  });
  if (journals && spins)
    return "this method also writes the journal, and on a spinning disk their files lie at "
           "different distances from it";
  return "they ran one after the other, so the disk's speed may have changed, or the server lacked "
         "CPU time";
}

void add_winner_finding(const Report& report, Findings& findings) {
  Report engine_only = report;
  engine_only.probes.postgres.reset();
  const auto by_engine = recommend(engine_only).wal_sync_method;
  const auto by_server = report.recommendation.wal_sync_method;
  if (!by_engine || !by_server || by_engine == by_server) return;
  findings.push_back(
      {"server_overrules_engine", Severity::info,
       fmt::format(
           "the engine's figures alone would give {}; the server's give {}, and they decide",
           name(*by_engine), name(*by_server)),
       "a gain must clear 5% beyond noise in the server too; a longer --time narrows the noise"});
}

void add_fio_finding(const std::string& figure, double own, double fio, Findings& findings) {
  findings.push_back(
      {"fio_disagrees", Severity::warning,
       fmt::format("for the same writes and syncs, walprobe's {} is {} against fio's", figure,
                   format_change(own / fio)),
       "run again while the disk is quiet; if they still differ, trust neither figure until you "
       "know why"});
}

}  // namespace

std::vector<SideBySide> engine_beside_server(const Report& report) {
  const PostgresResult* server = if_ok(report.probes.postgres);
  const MethodsResult* engine = if_ok(report.probes.methods);
  std::vector<SideBySide> pairs;
  if (server == nullptr || engine == nullptr) return pairs;
  for (const MethodRow& row : server->results) {
    const auto twin = std::ranges::find_if(engine->results, [&](const MethodRow& other) {
      return other.method == row.method && other.workload == row.workload &&
             other.direct == row.direct && other.commits.per_second;
    });
    if (twin == engine->results.end() || row.commits.per_second.value_or(0) <= 0) continue;
    const double ratio = *twin->commits.per_second / *row.commits.per_second;
    pairs.push_back({row, *twin, ratio, agreement_of(row, *twin, ratio)});
  }
  return pairs;
}

void add_postgres_findings(const Report& report, Findings& findings) {
  const std::vector<SideBySide> pairs = engine_beside_server(report);
  if (const SideBySide* pair = widest_gap(pairs, Agreement::server_cpu_bound)) {
    findings.push_back(
        {"server_cpu_bound", Severity::info,
         describe_gap(*pair) + ": syncs here are so quick that the server is CPU-bound, and the "
                               "engine's figure is the disk's ceiling",
         "plan with the server's figure; more or faster cores would raise it more than a faster "
         "disk"});
  }
  if (const SideBySide* pair = widest_gap(pairs, Agreement::apart)) {
    findings.push_back({"engine_server_differ", Severity::info,
                        describe_gap(*pair) + ": " + likely_cause(report, *pair),
                        "plan with the server's figure, and run again while the host is quiet"});
  }
  if (!pairs.empty()) add_winner_finding(report, findings);
}

void add_fio_findings(const Report& report, Findings& findings) {
  const FioResult* result = if_ok(report.probes.fio);
  if (result == nullptr) return;
  const auto ratio = ratio_of(result->own.operations.rounds, result->fio.operations.rounds);
  if (!ratio) return;
  if (ratio->ci95[0] > 1 + kFioTolerance || ratio->ci95[1] < 1 - kFioTolerance) {
    return add_fio_finding("rate", ratio->value, 1, findings);
  }
  // A percentile has no rounds of its own. It gets the rate's noise, and more room the rarer it is.
  const double noise = ratio->ci95[1] / ratio->ci95[0];
  const auto check = [&](const char* figure, std::optional<Micros> FioSide::* member,
                         double factor) {
    const double own = (result->own.*member).value_or(0us).count();
    const double fio = (result->fio.*member).value_or(0us).count();
    if (std::min(own, fio) > 0 && std::max(own, fio) > std::min(own, fio) * factor * noise) {
      add_fio_finding(figure, own, fio, findings);
    }
  };
  check("p50", &FioSide::p50, 1.25);
  check("p99", &FioSide::p99, 3);
}

}  // namespace walprobe::advice
