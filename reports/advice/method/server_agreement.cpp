// How the built-in engine's figures stand beside the real server's.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/advice/durability/timing_evidence.hpp"
#include "reports/advice/method/method_ranking.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"
#include "stats/judge.hpp"

namespace walprobe::advice {
namespace {

constexpr double kEngineMargin = 1.1;
// Below this, the server's own work on each commit is no longer small beside the sync.
constexpr Micros kDiskBoundSync = 500us;

enum class Agreement { close, server_cpu_bound, apart };

struct SideBySide {
  const MethodRow& server;
  const MethodRow& engine;
  double ratio = 1;  // Engine over server.
  Agreement agreement = Agreement::close;
};

Agreement agreement_of(const MethodRow& server, const MethodRow& engine, double ratio) {
  const auto& sync = engine.sync_latency.p50;
  if (ratio > kEngineMargin && sync && *sync < kDiskBoundSync) return Agreement::server_cpu_bound;
  const auto noise = [](const Rate& rate) {
    return rate.ci95 && rate.per_second > 0 ? std::log((*rate.ci95)[1] / *rate.per_second) : 0;
  };
  const auto slower =
      stats::gain_of(std::min(ratio, 1 / ratio), noise(server.commits), noise(engine.commits));
  return stats::judge(slower, kEngineMargin) == stats::Ruling::worse ? Agreement::apart
                                                                     : Agreement::close;
}

std::vector<SideBySide> engine_beside_server(const Report& report) {
  std::vector<SideBySide> pairs;
  if (if_ok(report.probes.postgres) == nullptr) return pairs;
  for (const MethodRow& row : report.probes.postgres->results) {
    const MethodRow* twin = engine_twin(report, row);
    if (twin == nullptr) continue;
    const double ratio = *twin->commits.per_second / *row.commits.per_second;
    pairs.push_back({row, *twin, ratio, agreement_of(row, *twin, ratio)});
  }
  return pairs;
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
  return fmt::format("walprobe made {} commits a second and the server {} ({}, {})",
                     format_number(*pair.engine.commits.per_second),
                     format_number(*pair.server.commits.per_second), name(pair.server.method),
                     describe(pair.server.workload));
}

std::string likely_cause(const Report& report, const SideBySide& pair) {
  const bool journals =
      pair.server.method == SyncMethod::fsync || pair.server.method == SyncMethod::open_sync;
  if (journals && platter_speed(report))
    return "this method also writes the journal, and on a spinning disk the two tests' files lie "
           "at different distances from the journal";
  return "the two tests ran one after the other, so the disk's speed may have changed, or the "
         "server lacked CPU time";
}

void add_winner_finding(const Report& report, Findings& findings) {
  Report engine_only = report;
  engine_only.probes.postgres.reset();
  const auto by_engine = recommend(engine_only).wal_sync_method;
  const auto by_server = report.recommendation.wal_sync_method;
  if (!by_engine || !by_server || by_engine == by_server) return;
  findings.push_back(
      raised("server_overrules_engine",
             fmt::format("walprobe's own figures favour {}, but the real server's favour {}, which "
                         "is therefore recommended",
                         name(*by_engine), name(*by_server)),
             "use the method that is best on the server, or run again with a longer --time"));
}

}  // namespace

void add_postgres_findings(const Report& report, Findings& findings) {
  const std::vector<SideBySide> pairs = engine_beside_server(report);
  if (const SideBySide* pair = widest_gap(pairs, Agreement::server_cpu_bound)) {
    findings.push_back(raised(
        "server_cpu_bound",
        describe_gap(*pair) + ": syncs here are so quick that the server is CPU-bound, and "
                              "walprobe's figure is the most that the disk allows",
        "plan with the server's figure; more or faster cores would raise it more than a faster "
        "disk"));
  }
  if (const SideBySide* pair = widest_gap(pairs, Agreement::apart)) {
    findings.push_back(
        raised("engine_server_differ", describe_gap(*pair) + ": " + likely_cause(report, *pair),
               "plan with the server's figure, and run again while the host is quiet"));
  }
  if (!pairs.empty()) add_winner_finding(report, findings);
}

}  // namespace walprobe::advice
