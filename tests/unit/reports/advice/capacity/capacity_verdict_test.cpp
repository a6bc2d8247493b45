#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/formats/render.hpp"
#include "reports/model/findings.hpp"
#include "tests/support/capacity_report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the limit that a step used up is the one that is named", "[capacity]") {
  Report report = with_capacity(1000);
  CapacityResult& result = *report.probes.capacity;
  const auto limit = [&] {
    advice::judge_report(report);
    return name(result.limited_by) + " " + format_number(result.limit_per_second.value_or(0));
  };
  result.wal_ceiling = {50'000, 1e9};
  CHECK(limit() == "unknown 0");
  SECTION("bytes") {
    result.wal_ceiling.bytes = 17e6;
    CHECK(limit() == "bandwidth 17,000,000");
  }
  SECTION("a cgroup, which counts flushes too, and explains the ceiling") {
    result.wal_ceiling.operations = 1950;
    report.target.io_limits = {{"/sys/fs/cgroup/db", "nvme0n1", "wiops", 2000}};
    CHECK(limit() == "cgroup_io 2,000");
    CHECK(finding_of(report, "io_limit") != nullptr);
  }
  SECTION("the other disk") {
    report.data_target = Target{};
    result.data_ceiling = DiskUse{950, 1e9};
    CHECK(limit() == "iops 950");
    CHECK(result.gave_way == WhichDisk::data);
  }
  SECTION("what an Amazon volume says of itself") {
    result.steps.back().throttled_by = "instance_iops";
    CHECK(limit() == "iops 50,000");
    CHECK(contains(result.remedy, "larger instance"));
  }
  SECTION("the processors") {
    result.steps.back().cpu_share = 0.9;
    CHECK(limit() == "cpu 0");
  }
  SECTION("the processors, which a lighter step used up, however busy the connections are") {
    result.sync_time = 8ms;
    result.steps.insert(result.steps.begin(),
                        {.offered_per_second = 1000, .met = true, .cpu_share = 0.9});
    result.steps.back().cpu_share = 0.5;
    CHECK(limit() == "cpu 0");
  }
  SECTION("the wait for a processor, and neither disk") {
    report.data_target = Target{};
    result.data_ceiling = DiskUse{50'000, 1e9};
    result.steps.back().cpu_wait = 30ms;
    CHECK(limit() == "cpu 0");
    CHECK_FALSE(result.gave_way);
  }
  SECTION("not a wait for a processor that is short beside the miss") {
    result.steps.back().cpu_wait = 12ms;
    CHECK(limit() == "unknown 0");
  }
  SECTION("one connection, whose own time is no work for the processors") {
    result.workload.clients = 1;
    result.workload.client_time = 900us;
    result.sync_time = 20us;
    result.steps.back().cpu_share = 0.08;
    CHECK(limit() == "clients 0");
  }
  SECTION("a narrow disk, behind whose batches commits wait") {
    result.wal_ceiling.bytes = 14e6;
    result.commits_per_second.reset();
    result.steps = {{.offered_per_second = 70,
                     .latency = {.p50 = 2ms, .p99 = 21ms},
                     .wal = {70, 1e6},
                     .data = {78, 6e5},
                     .longest_sync = 21ms}};
    CHECK(limit() == "bandwidth 14,000,000");
  }
  SECTION("a burst of the backends' writes") {
    result.steps.back().duration = 35s;
    result.steps.back().burst = Burst{.bytes = 400 * kMiB, .sync = 1s, .operations = 50'000};
    CHECK(limit() == "iops 50,000");
    CHECK(contains(result.remedy, "bgwriter_lru_maxpages"));
  }
  SECTION("reads are not put down to checkpoints") {
    result.wal_ceiling.operations = 1500;
    result.steps.back().reads_per_second = 886;
    CHECK(limit() == "iops 1,500");
    CHECK(result.split.value().page_writes == Approx(0.01));
    CHECK_FALSE(contains(result.explanation, "checkpoint"));
  }
  SECTION("stalls") {
    result.steps.back().stalled = 200ms;
    CHECK(limit() == "stalls 0");
  }
}

TEST_CASE("a limit within a figure's interval is too close to call, and follows the figure",
          "[capacity]") {
  Report report = with_capacity(1000);
  const auto outcome = [&](const Policy& policy) {
    const LimitResult limit = advice::check(report, policy).limits.at(1);
    return limit.name + " " + name(limit.status) + (limit.too_close ? " too close" : "");
  };
  CHECK(outcome({.min_capacity = 800}) == "min_capacity pass");
  CHECK(outcome({.min_capacity = 950}) == "min_capacity pass too close");
  CHECK(outcome({.min_capacity = 1050}) == "min_capacity fail too close");
  CHECK(outcome({.min_capacity = 1200}) == "min_capacity fail");
  CHECK(advice::leaves_doubt(report.probes, {.min_capacity = 950}));
  CHECK_FALSE(advice::leaves_doubt(report.probes, {.max_sync_p99 = 1s, .min_capacity = 800}));
  report.probes.capacity->at_least = true;
  CHECK(outcome({.min_capacity = 1200}) == "min_capacity not_measured");

  Latency& checkpoint = report.probes.load->results[1].latency;
  checkpoint.p99 = 21ms;
  checkpoint.p99_ci95 = Interval{18'000, 24'000};
  CHECK(outcome({.max_p99 = 20ms}) == "max_p99 fail too close");
  CHECK(outcome({.max_p99 = 10ms}) == "max_p99 fail");
  CHECK(outcome({.max_row_p99 = {{Load::idle, 10ms}}}) == "max_p99_idle pass");
  CHECK(outcome(advice::etcd_policy()) == "max_sync_p99 pass");
  report.probes.load->results[0].sync_latency = {.p99 = 11ms};
  CHECK(outcome(advice::etcd_policy()) == "max_sync_p99 fail");
}

TEST_CASE("enough is decided once, as the check of the headroom is", "[capacity]") {
  const auto [peak, asked, confirmed, enough, words] =
      GENERATE(table<double, double, bool, Enough, std::string>(
          {{400, 1, true, Enough::yes, "Yes: 2.5 times your peak of 400 commits/s"},
           {400, 1, false, Enough::too_close, "Too close to call"},
           {400, 3, true, Enough::no, "No: 2.5 times your peak"},
           {950, 1, true, Enough::too_close, "Too close to call"},
           {1050, 1, true, Enough::too_close, "Too close to call"},
           {2000, 1, true, Enough::no, "No: it holds 50% of your peak"}}));
  Report report = with_capacity(1000);
  report.run->options.min_headroom = asked;
  CapacityResult& result = *report.probes.capacity;
  result.workload.source = "file";
  result.workload.commits_per_second = peak;
  result.headroom = 1000 / peak;
  result.confirmed = confirmed;
  advice::judge_report(report);
  CHECK(result.enough == enough);
  CHECK(contains(formats::render(report, formats::Format::summary), words));
  const LimitResult limit = advice::check(report, {.min_headroom = asked}).limits.at(1);
  CHECK(limit.too_close == (enough == Enough::too_close));
  if (!limit.too_close) CHECK(limit.passed() == (enough == Enough::yes));
}

TEST_CASE("a workload that may be much heavier than what was played gets no yes", "[capacity]") {
  Report report = with_capacity(1000);
  CapacityResult& result = *report.probes.capacity;
  result.workload.source = "log";
  result.workload.commits_per_second = 400;
  result.workload.page_writes_per_second = 300;
  result.workload.played_page_writes_per_second = 400;
  result.headroom = 2.5;
  result.confirmed = true;
  WorkloadFile& file = report.run->workload.emplace(
      WorkloadFile{{.source = WorkloadSource::log,
                    .peak = {.commits = 400, .wal_bytes = 1e6, .page_reads = 0}}});
  advice::judge_report(report);
  REQUIRE(result.enough == Enough::yes);

  std::string code;
  SECTION("a log, whose reads were not added") {
    file.peak.page_reads.reset();
    code = "reads_not_replayed";
  }
  SECTION("a short capture") {
    file.findings = {raised("no_whole_checkpoint", "", "")};
    code = "no_whole_checkpoint";
  }
  SECTION("a fit that is too light") {
    result.workload.played_page_writes_per_second = 200;
    code = "poor_fit";
  }
  advice::judge_report(report);
  CHECK(result.enough == Enough::too_close);
  CHECK(finding_of(report, code) != nullptr);
  CHECK(contains(formats::render(report, formats::Format::summary),
                 "Cannot tell: 2.5 times what was played, but " + result.unplayed.value()));
  const LimitResult limit = advice::check(report, {.min_headroom = 2}).limits.at(1);
  CHECK((limit.passed() && limit.too_close));

  report.run->options.min_headroom = 5;
  advice::judge_report(report);
  CHECK(result.enough == Enough::no);
}

}  // namespace

}  // namespace walprobe::testing
