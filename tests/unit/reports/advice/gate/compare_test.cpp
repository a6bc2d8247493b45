#include "reports/advice/gate/compare.hpp"

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

Comparison compared(const SampleDisk& before, const SampleDisk& after,
                    double tolerance = advice::kDefaultTolerance) {
  return advice::compare(sample_report(before), sample_report(after), tolerance);
}

bool raises(const Comparison& comparison, std::string_view code) {
  return std::ranges::count(comparison.findings, code, &Finding::code) > 0;
}

TEST_CASE("drift between runs passes, and half the speed fails") {
  for (std::uint64_t seed = 2; seed < 6; ++seed) {
    for (const double scatter : {0.01, 0.4}) {
      INFO("seed " << seed << ", scatter " << scatter);
      CHECK(
          compared({.scatter = scatter}, {.sync = 1.3ms, .scatter = scatter, .seed = seed}).passed);
      CHECK_FALSE(
          compared({.scatter = scatter}, {.sync = 2ms, .scatter = scatter, .seed = seed}).passed);
    }
  }
}

TEST_CASE("the tolerance moves the line, but noise never fails") {
  CHECK_FALSE(compared({}, {.sync = 1.3ms}, 0.1).passed);
  CHECK(compared({}, {.sync = 2ms}, 0.6).passed);
  CHECK(compared({}, {.seed = 9}, 0).passed);
}

TEST_CASE("a busy host is not taken for a slower disk, nor hides one") {
  const Comparison busy = compared({}, {.queueing = 4ms, .other_cpu = 0.8});
  CHECK(busy.passed);
  CHECK(raises(busy, "busy_host"));
  CHECK_FALSE(raises(compared({.queueing = 4ms, .other_cpu = 0.8}, {}), "sudden_speedup"));
  CHECK_FALSE(compared({}, {.queueing = 4ms}).passed);
  CHECK_FALSE(compared({.queueing = 4ms, .other_cpu = 0.8},
                       {.sync = 2ms, .queueing = 3ms, .other_cpu = 0.8})
                  .passed);
}

TEST_CASE("a busy host is no excuse where the fastest syncs slowed as much as the rest") {
  CHECK_FALSE(compared({.sync = 150us}, {.sync = 243us, .other_cpu = 0.3}).passed);
}

TEST_CASE("a pass says first if no latency could be compared") {
  Report after = sample_report();
  CHECK(advice::compare(after, after).conclusion.starts_with("no figure is worse"));
  after.probes.load.reset();
  CHECK(advice::compare(sample_report(), after).conclusion.starts_with("no commit latency"));
}

TEST_CASE("a median on the edge between two kinds of commit may fall on either side") {
  const auto with_slow_share = [](std::uint64_t percent) {
    Report report = sample_report();
    stats::Histogram histogram;
    histogram.record(1ms, 1000 - 10 * percent);
    histogram.record(5ms, 10 * percent);
    report.probes.load->results[1].latency = latency_of(histogram);
    report.probes.load->results[1].series.reset();
    return report;
  };
  CHECK(advice::compare(with_slow_share(45), with_slow_share(55)).passed);
  CHECK_FALSE(advice::compare(with_slow_share(10), with_slow_share(90)).passed);
}

TEST_CASE("on a busy host, a method that held does not excuse one that slowed") {
  Report after = sample_report({.other_cpu = 0.5});
  after.recommendation.wal_sync_method = SyncMethod::open_datasync;
  after.probes.load.reset();
  const Report slower = sample_report({.sync = 2ms});
  auto& rows = after.probes.methods->results;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].method == SyncMethod::fdatasync) rows[at] = slower.probes.methods->results[at];
  }
  Report before = sample_report();
  before.recommendation = after.recommendation;
  CHECK_FALSE(advice::compare(before, after).passed);
}

TEST_CASE("a worse tail fails only if it lasts or is a stall") {
  Report after = sample_report();
  LoadRow& row = after.probes.load->results[1];
  row.latency.p99 = row.series->max[3] = 80ms;
  CHECK(advice::compare(sample_report(), after).passed);
  std::ranges::fill(row.series->max, 80ms);
  CHECK_FALSE(advice::compare(sample_report(), after).passed);
  row.series = sample_report().probes.load->results[1].series;
  row.latency.p99 = row.series->max[3] = 300ms;
  CHECK_FALSE(advice::compare(sample_report(), after).passed);
}

TEST_CASE("a large speed-up raises the question of lost flushes") {
  const Comparison comparison = compared({}, {.sync = 0.1ms});
  CHECK(comparison.passed);
  CHECK(raises(comparison, "sudden_speedup"));
  CHECK_FALSE(raises(compared({}, {.sync = 0.8ms}), "sudden_speedup"));
}

TEST_CASE("less safety fails at any speed") {
  Report after = sample_report();
  SECTION("a worse verdict") { after.durability.verdict = Verdict::suspect; }
  SECTION("a new critical finding") { after.findings = {{"nfs_soft", Severity::critical}}; }
  SECTION("a run that ended early") { after.complete = false; }
  CHECK_FALSE(advice::compare(sample_report(), after).passed);
  CHECK(advice::compare(after, after).passed);
}

TEST_CASE("changes in the stack and the settings are listed") {
  Report after = sample_report();
  after.host.kernel = "6.12";
  after.target.filesystem.options = {"rw"};
  after.target.devices[0].firmware = "B2";
  after.target.devices[0].write_cache = "write through";
  after.run->settings.commit_delay = 100us;
  const Comparison comparison = advice::compare(sample_report(), after);
  std::vector<std::string> listed;
  listed.reserve(comparison.changes.size());
  for (const StackChange& change : comparison.changes)
    listed.push_back(change.what + " " + change.after);
  CHECK(join(listed, "; ") ==
        "kernel 6.12; mount options rw; firmware B2; cache mode write through; commit_delay 100");
  CHECK(raises(comparison, "unlike_settings"));
}

TEST_CASE("checkpoints are compared only if their sizes are near") {
  Report before = sample_report();
  Report after = sample_report();
  before.probes.load->planned_checkpoint_bytes = 64 * kMiB;
  after.probes.load->planned_checkpoint_bytes = 61 * kMiB;
  CHECK(advice::compare(before, after).not_compared.empty());
  after.probes.load->planned_checkpoint_bytes = 256 * kMiB;
  CHECK(advice::compare(before, after).not_compared.size() == 4);
}

TEST_CASE("unlike workloads are not compared") {
  Report after = sample_report();
  for (LoadRow& row : after.probes.load->results) row.offered_per_second = 900;
  const Comparison comparison = advice::compare(sample_report(), after);
  CHECK(raises(comparison, "unlike_workloads"));
  CHECK(std::ranges::count(comparison.figures, "load", &FigureChange::probe) == 0);
  after.recommendation.basis = Basis::imported;
  CHECK(contains(usage_error_of([&] { advice::compare(sample_report(), after); }),
                 "no workload in common"));
}

}  // namespace
}  // namespace walprobe::testing
