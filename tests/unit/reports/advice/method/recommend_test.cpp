#include "base/random.hpp"
#include "reports/advice/rules.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

using Speeds = std::array<double, 4>;  // fdatasync, open_datasync, fsync, open_sync

std::vector<double> noisy_rounds(double level, double noise, Random& random) {
  std::vector<double> rounds(30);
  for (double& rate : rounds) rate = level * (1 + noise * (2 * random.fraction() - 1));
  return rounds;
}

// One workload for each list of speeds.
Report contest_of(const std::vector<Speeds>& workloads, double noise = 0.02,
                  std::uint64_t seed = 5) {
  Random random(seed);
  Report report{.run = RunRecord{}};
  MethodsResult& methods = report.probes.methods.emplace();
  for (unsigned clients = 1; const Speeds& speeds : workloads) {
    for (const SyncMethod method : all_values<SyncMethod>()) {
      const double speed = speeds.at(static_cast<std::size_t>(method));
      methods.results.push_back({.method = method,
                                 .workload = {clients},
                                 .commits = rate_of(noisy_rounds(speed, noise, random)),
                                 .sync_latency = {.p50 = Micros(1e6 / speed)},
                                 .flushes_per_sync = 1});
    }
    ++clients;
  }
  methods.unsynced_write = Latency{.p50 = 5us};
  return report;
}

std::string decision_of(const Report& report) {
  const Recommendation advice = advice::recommend(report);
  return advice.wal_sync_method ? name(*advice.wal_sync_method) + " " + name(advice.confidence)
                                : "none";
}

TEST_CASE("the default stands unless another method is clearly and usefully better", "[advice]") {
  CHECK(decision_of(contest_of({{100, 100, 50, 50}})) == "fdatasync tie");
  CHECK(decision_of(contest_of({{100, 103, 50, 50}})) == "fdatasync tie");
  CHECK(decision_of(contest_of({{100, 80, 50, 50}})) == "fdatasync clear");
  CHECK(decision_of(contest_of({{100, 106, 50, 50}}, 0.5)) == "fdatasync inconclusive");
  CHECK(decision_of(contest_of({{100, 120, 50, 50}, {400, 400, 200, 200}})) ==
        "open_datasync clear");
  CHECK(decision_of(contest_of({{100, 120, 50, 50}, {400, 300, 200, 200}})) == "fdatasync clear");
}

TEST_CASE("among equal methods, heavy noise seldom makes a winner", "[advice]") {
  int changes = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Report report = contest_of(std::vector(3, Speeds{100, 100, 100, 100}), 0.95, seed);
    changes += advice::recommend(report).wal_sync_method == SyncMethod::fdatasync ? 0 : 1;
  }
  CHECK(changes <= 5);
}

TEST_CASE("a method that is quicker in most rounds and loses it all in one is not called faster",
          "[advice]") {
  Report report = contest_of({{100, 124, 50, 50}});
  Rate& rate = report.probes.methods->results[1].commits;
  std::vector<Micros> lengths(rate.rounds.size(), 12ms);
  lengths.back() = 270ms;
  rate.rounds.back() = 5;
  rate = rate_of(rate.rounds, lengths);
  REQUIRE(*rate.per_second < 75);
  const Recommendation advice = advice::recommend(report);
  CHECK(advice.wal_sync_method == SyncMethod::fdatasync);
  const double printed = *rate.per_second / *report.probes.methods->results[0].commits.per_second;
  CHECK(advice.reasons.at(1).starts_with("open_datasync against fdatasync: " +
                                         format_change(printed)));
}

TEST_CASE("between tied challengers open_datasync is preferred", "[advice]") {
  CHECK(decision_of(contest_of({{100, 200, 100, 204}})) == "open_datasync clear");
  CHECK(decision_of(contest_of({{100, 200, 100, 300}})) == "open_sync clear");
}

TEST_CASE("a method that may skip the flush never wins", "[advice]") {
  Report report = contest_of({{100, 200, 50, 50}});
  MethodsResult& methods = *report.probes.methods;
  SECTION("it costs what an unsynced write does") { methods.unsynced_write->p50 = 4ms; }
  SECTION("the device sees too few flushes") { methods.results[1].flushes_per_sync = 0.1; }
  SECTION("its flag is dropped") { report.target.disabled_methods = {SyncMethod::open_datasync}; }
  report.recommendation = advice::recommend(report);
  CHECK(report.recommendation.wal_sync_method == SyncMethod::fdatasync);
  advice::Findings findings;
  advice::add_method_findings(report, findings);
  CHECK(findings.at(0).code == "method_skips_flush");
}

TEST_CASE("native FUA explains missing flushes only for direct writes", "[advice]") {
  Report report = contest_of({{100, 200, 50, 50}});
  report.target.devices.push_back({.leaf = true, .fua = true});
  report.probes.methods->results[1].flushes_per_sync = 0;
  CHECK(decision_of(report) == "fdatasync tie");
  report.run->settings.direct_wal = true;
  for (MethodRow& row : report.probes.methods->results) row.direct = true;
  report.recommendation = advice::recommend(report);
  CHECK(report.recommendation.wal_sync_method == SyncMethod::open_datasync);
  advice::Findings findings;
  advice::add_method_findings(report, findings);
  CHECK(findings.at(0).code == "method_relies_on_fua");
}

TEST_CASE("safety and failure outrank speed", "[advice]") {
  Report report = contest_of({{100, 200, 50, 50}});
  report.durability.verdict = Verdict::suspect;
  CHECK(decision_of(report) == "fdatasync inconclusive");
  report.durability.verdict = Verdict::unsafe;
  CHECK(decision_of(report) == "none");
  report.durability.verdict = Verdict::consistent;
  report.probes.postgres = PostgresResult{failed("it would not start")};
  CHECK(decision_of(report) == "none");
}

TEST_CASE("another setting is advised only for a gain beyond noise, under the recommended method",
          "[advice]") {
  Random random(6);
  const auto trial = [&](const char* delay, double rate) {
    return Trial{{{"commit_delay", delay}}, rate_of(noisy_rounds(rate, 0.05, random))};
  };
  Report report = contest_of({{100, 100, 50, 50}});
  Sweep& sweep = report.probes.writer.emplace().sweeps.emplace_back(
      Sweep{.trials = {trial("0", 400), trial("500", 412)}});
  advice::pick_winners(report.probes);
  CHECK(advice::recommend(report).settings.size() == 1);
  sweep.trials.insert(sweep.trials.end(), {trial("1000", 600), trial("2000", 500)});
  sweep.conclusion.clear();
  advice::pick_winners(report.probes);
  CHECK(advice::recommend(report).settings.at(1).value == "1000");
  sweep.method = SyncMethod::fsync;
  CHECK(advice::recommend(report).settings.size() == 1);
}

TEST_CASE("a schedule that is late or does less cannot win", "[advice]") {
  const auto row = [](const char* schedule, double p99_us, Seconds length, std::uint64_t pages) {
    return ScheduleRow{.schedule = schedule,
                       .commits = {250},
                       .latency = {.p99 = Micros(p99_us)},
                       .p99_rounds_us = {p99_us, p99_us * 1.01, p99_us * 0.99},
                       .checkpoints = {{.write = length, .pages_written = pages}}};
  };
  CheckpointResult result{.offered_per_second = 250,
                          .deadline = 2s,
                          .results = {row("classic", 300, 1.9s, 100), row("late", 10, 2.5s, 100),
                                      row("lazy", 20, 1s, 60), row("same", 295, 1.9s, 100),
                                      row("postgres", 60, 1.5s, 100)}};
  advice::judge_fairness(result);
  CHECK(!result.results[1].fair);
  CHECK(!result.results[2].fair);
  Probes probes{.checkpoint = result};
  advice::pick_winners(probes);
  CHECK(probes.checkpoint->results[3].against_classic == stats::Ruling::same);
  CHECK(probes.checkpoint->best_schedule == "postgres");
}

}  // namespace
}  // namespace walprobe::testing
