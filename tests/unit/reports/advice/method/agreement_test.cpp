#include <algorithm>

#include "reports/advice/rules.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

Report engine_and_server(double engine_rate, double server_rate, Micros sync) {
  const auto row = [&](double rate) {
    return MethodRow{.commits = rate_of({rate * 0.99, rate, rate * 1.01}),
                     .sync_latency = {.p50 = sync}};
  };
  Report report;
  report.probes.methods = MethodsResult{.results = {row(engine_rate)}};
  report.probes.postgres = PostgresResult{.results = {row(server_rate)}};
  return report;
}

std::string codes_from(void (*rule)(const Report&, advice::Findings&), const Report& report) {
  advice::Findings findings;
  rule(report, findings);
  std::vector<std::string> codes;
  for (const Finding& finding : findings) codes.push_back(finding.code);
  return join(codes, " ");
}

TEST_CASE("a gap between engine and server is explained by its likely cause", "[postgres]") {
  const auto codes = [](double engine, double server, Micros sync) {
    return codes_from(advice::add_postgres_findings, engine_and_server(engine, server, sync));
  };
  CHECK(codes(125, 120, 8ms).empty());
  CHECK(codes(20000, 9000, 40us) == "server_cpu_bound");
  CHECK(codes(240, 120, 4ms) == "engine_server_differ");
  CHECK(codes(4000, 9000, 200us) == "engine_server_differ");
}

TEST_CASE("advised settings say what a running cluster needs to take them up", "[postgres]") {
  Report report;
  report.run.emplace().cluster =
      ExistingCluster{.settings = {.wal_sync_method = SyncMethod::open_sync}};
  report.recommendation.settings = {
      {"wal_sync_method", "fdatasync"}, {"wal_buffers", "16MB"}, {"checkpoint_flush_after", "32"}};
  advice::compare_with_cluster(report);
  const auto& advised = report.recommendation.settings;
  CHECK(advised[0].current == "open_sync");
  CHECK(advised[0].needs == Activation::reload);
  CHECK(advised[1].needs == Activation::restart);
  CHECK(advised[2].needs == Activation::nothing);
}

TEST_CASE("only a disagreement with fio beyond noise is a finding", "[fio]") {
  const auto codes = [](const std::vector<double>& fio_rounds, Micros fio_p50) {
    Report report;
    report.probes.fio = FioResult{.own = {rate_of({100, 101, 99, 100}), 10ms},
                                  .fio = {rate_of(fio_rounds), fio_p50}};
    return codes_from(advice::add_fio_findings, report);
  };
  CHECK(codes({98, 99, 100, 97}, 10ms).empty());
  CHECK(codes({40, 130, 60, 110}, 10ms).empty());
  CHECK(codes({80, 81, 79, 80}, 10ms) == "fio_disagrees");
  CHECK(codes({98, 99, 100, 97}, 20ms) == "fio_disagrees");
}

}  // namespace
}  // namespace walprobe::testing
