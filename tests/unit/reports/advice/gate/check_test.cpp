#include "reports/advice/gate/check.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

// "name status" of each limit that did not pass.
std::string missed_limits(const Report& report, const Policy& policy,
                          const std::vector<PowercutResult>& cuts = {}) {
  const Check check = advice::check(report, policy, cuts);
  std::vector<std::string> missed;
  for (const LimitResult& limit : check.limits) {
    if (!limit.passed()) missed.push_back(limit.name + " " + name(limit.status));
  }
  CHECK(check.passed == missed.empty());
  return join(missed, ", ");
}

TEST_CASE("each limit passes at its figure and fails just beyond") {
  Report report = sample_report();
  report.probes.load->results[1].latency.p99 = 8ms;
  report.probes.load->results[2].latency.max = 30ms;
  report.probes.methods->results[0].commits.per_second = 700;
  CHECK(missed_limits(report, {8ms, 30ms, 700, Verdict::unverified}).empty());
  CHECK(missed_limits(report, {7.9ms, 29ms, 701, Verdict::consistent}) ==
        "min_durability fail, max_p99 fail, max_stall fail, min_commits fail");

  report.probes.methods->results[0].latency.max = 2s;
  CHECK(missed_limits(report, advice::default_policy()) == "max_stall fail");
  report.recommendation.wal_sync_method = SyncMethod::open_datasync;
  CHECK(missed_limits(report, {.max_stall = 1s, .min_commits = 701}) == "max_stall fail");
  // Another method may be slow, as long as it does not stall.
  report.probes.methods->results[0].latency.p50 = 1s;
  CHECK(missed_limits(report, {.max_stall = 1s}).empty());
  report.run->stalls = {{"2026-01-01T00:00:07Z", 3s, "sizes"}};
  CHECK(missed_limits(report, {.max_stall = 1s}) == "max_stall fail");
}

TEST_CASE("a limit whose figure is missing fails") {
  Report report = sample_report();
  SECTION("no probe") { report.probes.load.reset(); }
  SECTION("no rows") { report.probes.load->results.clear(); }
  SECTION("too few samples in one row") { report.probes.load->results[1].latency.p99.reset(); }
  SECTION("a row that could not run") {
    report.probes.load->results[2].outcome = skipped("no libaio");
  }
  CHECK(missed_limits(report, {.max_p99 = 1s, .min_commits = 1}) == "max_p99 not_measured");
  report.recommendation.wal_sync_method.reset();
  CHECK(missed_limits(report, {.min_commits = 1}) == "min_commits not_measured");
}

TEST_CASE("no policy lets an unsafe, critical or incomplete report pass") {
  Report report = sample_report();
  report.durability.verdict = Verdict::unsafe;
  report.findings = {{"run_failed", Severity::critical}};
  report.complete = false;
  CHECK(missed_limits(report, {.min_durability = Verdict::unsafe}) ==
        "min_durability fail, critical_findings fail, complete fail");
}

TEST_CASE("a cut speaks only for its own method") {
  const Report report = sample_report();
  const PowercutResult cut{.result = PowercutOutcome::survived,
                           .cut = CutKind::host,
                           .run = {.id = "a", .host = report.host, .target = report.target},
                           .commits_acknowledged = 900};
  PowercutResult other = cut;
  other.run.method = SyncMethod::open_sync;
  CHECK(missed_limits(report, {}, {other}) == "powercut fail");
  CHECK(missed_limits(report, {}, {other, cut}).empty());
  PowercutResult direct = cut;
  direct.run.direct = true;
  CHECK(missed_limits(report, {}, {direct}) == "powercut fail");
}

TEST_CASE(
    "a disk that outruns its platter passes with survived cuts, or where suspect is allowed") {
  Report report = sample_report();
  report.durability.verdict = Verdict::suspect;
  report.findings = {{"faster_than_platter", Severity::critical}};
  const PowercutResult cut{.result = PowercutOutcome::survived,
                           .cut = CutKind::host,
                           .run = {.id = "a", .host = report.host, .target = report.target},
                           .commits_acknowledged = 900};
  CHECK(missed_limits(report, {.max_stall = 1h}) == "critical_findings fail");
  CHECK(missed_limits(report, {.min_durability = Verdict::suspect}).empty());
  CHECK(missed_limits(report, {.min_durability = Verdict::consistent}, {cut}).empty());
}

TEST_CASE("survived cuts of the same device stand for consistent") {
  Report report = sample_report();
  const Policy strict{.min_durability = Verdict::consistent};
  const PowercutResult survived{.result = PowercutOutcome::survived,
                                .cut = CutKind::host,
                                .run = {.id = "a", .host = report.host, .target = report.target},
                                .commits_acknowledged = 900,
                                .commits_recovered = 900};
  CHECK(missed_limits(report, strict, {survived}).empty());

  PowercutResult other = survived;
  SECTION("lost data") { other.result = PowercutOutcome::lost; }
  SECTION("no cut") { other.result = PowercutOutcome::no_cut; }
  SECTION("another file system") { other.run.target.identity = "else"; }
  SECTION("a clone") { other.run.host.name = "db2"; }
  SECTION("other firmware") { other.run.target.devices[0].firmware = "B2"; }
  SECTION("another cache mode") { other.run.target.devices[0].write_cache = "write through"; }
  CHECK(missed_limits(report, strict, {survived, other}) == "powercut fail, min_durability fail");

  report.durability.verdict = Verdict::unsafe;
  CHECK(missed_limits(report, strict, {survived}) == "min_durability fail");
}

}  // namespace
}  // namespace walprobe::testing
