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
    CHECK(result.limiting_disk == WhichDisk::data);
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
    CHECK_FALSE(result.limiting_disk);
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

TEST_CASE("a limit within a figure's interval is a close call, and follows the figure",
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

LimitResult only_limit(const Report& report, const Policy& policy) {
  return advice::figure_limits(report, policy).at(0);
}

TEST_CASE("within noise the figure decides whether a disk is enough", "[capacity]") {
  const auto [peak, asked, enough, words] = GENERATE(table<double, double, Enough, std::string>(
      {{400, 1, Enough::yes, "Yes: 2.5 times your peak of 400 commits/s"},
       {400, 3, Enough::no, "No: 2.5 times your peak"},
       {950, 1, Enough::yes, "Yes, narrowly"},
       {1050, 1, Enough::no, "No, narrowly"},
       {2000, 1, Enough::no, "No: it handles 50% of your peak"}}));
  Report report = with_workload(1000, peak);
  report.run->options.min_headroom = asked;
  advice::judge_report(report);
  CHECK(report.probes.capacity->enough == enough);
  CHECK(contains(formats::render(report, formats::Format::summary), words));
  CHECK(only_limit(report, {.min_headroom = asked}).passed() == (enough == Enough::yes));
}

TEST_CASE("without proof no limit on the capacity passes", "[capacity]") {
  Report report = with_workload(1000, 400);
  CapacityResult& result = *report.probes.capacity;
  WorkloadFile& file = *report.run->workload;
  advice::judge_report(report);
  REQUIRE(result.enough == Enough::yes);

  const std::string code = GENERATE("reads_not_replayed", "no_whole_checkpoint", "poor_fit",
                                    "not_confirmed", "locks_would_miss");
  if (code == "reads_not_replayed") file.peak.page_reads.reset();
  if (code == "no_whole_checkpoint") file.findings = {raised("no_whole_checkpoint", "", "")};
  if (code == "poor_fit") result.workload.played_page_writes_per_second = 200;
  if (code == "not_confirmed") result.confirmed = false;
  if (code == "locks_would_miss") result.sync_time = 7ms;
  advice::judge_report(report);
  CHECK(result.enough == Enough::unproven);
  CHECK(finding_of(report, code) != nullptr);
  const std::string screen = formats::render(report, formats::Format::summary);
  CHECK(contains(screen, "Cannot tell: 2.5 times your peak of 400 commits/s, but"));
  CHECK(contains(screen, "To prove it, "));
  CHECK(only_limit(report, {.min_headroom = 2}).status == LimitStatus::unproven);
  CHECK(only_limit(report, {.min_capacity = 100}).status == LimitStatus::unproven);
  const Fleet fleet = advice::summarize({advice::member_of(report, {}, "r.json")}, {});
  CHECK(contains(formats::render(fleet, formats::Format::text), result.doubt.value().why));

  report.run->options.min_headroom = 5;
  advice::judge_report(report);
  CHECK(result.enough == Enough::no);
}

TEST_CASE("a capacity below which most steps missed proves only its interval's bottom",
          "[capacity]") {
  const bool is_confirmed = GENERATE(false, true);
  Report report = is_confirmed ? with_workload(1000, 900) : with_capacity(1000);
  CapacityResult& result = *report.probes.capacity;
  result.ci95 = Interval{700, 1100};
  for (CapacityStep& step : result.steps) step.is_long = is_confirmed;
  const auto miss_at = [&](double rate) {
    result.steps.push_back(
        {.offered_per_second = rate, .achieved_per_second = rate, .is_long = is_confirmed});
    advice::judge_report(report);
  };
  miss_at(950);
  CHECK(only_limit(report, {.min_capacity = 900}).passed());
  miss_at(800);
  CHECK(only_limit(report, {.min_capacity = 900}).status == LimitStatus::unproven);
  CHECK(only_limit(report, {.min_capacity = 700}).passed());
  const std::string screen = formats::render(report, formats::Format::summary);
  CHECK(contains(screen, is_confirmed ? "Cannot tell" : "Unproven above 700/s"));
  CHECK(contains(screen, "2 of 3 tests"));
}

TEST_CASE("a slowdown anywhere in the report bounds the capacity", "[capacity]") {
  Report report = with_capacity(1120);
  CapacityResult& result = *report.probes.capacity;
  result.wal_ceiling = {1875, 8e7};
  SustainedResult& sustained = report.probes.sustained.emplace(
      SustainedResult{.workload = {8, 512}, .capacity = {.per_second = 39}});
  SECTION("under the sustained load") { sustained.slowdown = Slowdown{7s, 0.02}; }
  SECTION("before the sustained load") {}
  SECTION("in the search") {
    report.probes.sustained.reset();
    for (const double offered : {1000, 500})
      result.steps.push_back({.offered_per_second = offered, .achieved_per_second = 39});
  }
  SECTION("but a sustained load that is merely heavier does not") {
    sustained.capacity.per_second = 500;
    advice::judge_report(report);
    CHECK(only_limit(report, {.min_capacity = 1000}).passed());
    return;
  }
  advice::judge_report(report);
  advice::judge_report(report);
  CHECK(result.commits_per_second == 39);
  CHECK(only_limit(report, {.min_capacity = 300}).status == LimitStatus::missed);
  CHECK(contains(formats::render(report, formats::Format::summary),
                 "At most 39 commits/s once the disk has slowed; 1,120 before that"));
  CHECK(only_limit(report, {.min_capacity = 10}).passed() == report.probes.sustained.has_value());
}

TEST_CASE("a volume that is too small for the data is not enough", "[capacity]") {
  Report report = with_workload(1000, 100);
  report.run->workload->data_bytes = 50.0 * kGiB;
  FilesystemResult& volume =
      report.probes.filesystem.emplace(FilesystemResult{.room = {100 * kGiB, 20 * kGiB}});
  const auto enough = [&] {
    advice::judge_report(report);
    return report.probes.capacity->enough;
  };
  CHECK(enough() == Enough::no);
  CHECK(contains(formats::render(report, formats::Format::summary), "room for only 20 GiB"));
  CHECK(only_limit(report, {.min_headroom = 1}).status == LimitStatus::missed);
  SECTION("the data has a volume of its own") { volume.data_room = {60 * kGiB, 60 * kGiB}; }
  SECTION("the data is there already") { report.run->live_servers = {"/srv/pg"}; }
  CHECK(enough() == Enough::yes);
}

TEST_CASE("a missing capacity is put down to its true cause", "[capacity]") {
  Report report = with_workload(1000, 400);
  CapacityResult& result = *report.probes.capacity;
  std::string cause = "every rate that was tried missed";
  SECTION("no rate held") {
    result.commits_per_second = result.headroom = std::nullopt;
    result.out_of_time = true;
    advice::judge_report(report);
    CHECK(contains(formats::render(report, formats::Format::summary), cause));
  }
  SECTION("an I/O error") {
    report.run->error = cause = "pwrite failed on x: Input/output error";
    result.outcome = skipped("the run ended before this probe");
  }
  CHECK(contains(only_limit(report, {.min_headroom = 1}).note, cause));
}

TEST_CASE("a restart is ruled by the top of its range", "[capacity]") {
  Report report = sample_report();
  report.probes.recovery = RecoveryResult{.time = 43s, .range_seconds = Interval{25, 70}};
  CHECK(only_limit(report, {.max_recovery = 55s}).status == LimitStatus::missed);
  CHECK(only_limit(report, {.max_recovery = 70s}).passed());
}

TEST_CASE("a failure names only what failed, and a far limit is no close call", "[capacity]") {
  Report report = with_capacity(1000);
  for (MethodRow& row : report.probes.methods->results)
    row.commits = {.per_second = 848, .ci95 = Interval{0, 1750}};
  CHECK_FALSE(only_limit(report, {.min_commits = 50}).too_close);
  const std::string screen = formats::render(
      advice::check(report, {.max_p99 = 1us, .min_capacity = 950}), formats::Format::text);
  CHECK(contains(screen, "the p99 was"));
  CHECK_FALSE(contains(screen, "the capacity was"));
}

}  // namespace

}  // namespace walprobe::testing
