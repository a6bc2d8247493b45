#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/read_curves.hpp"

namespace walprobe::testing {
namespace {

constexpr QueueingDisk kOneHead{5ms, 200};
constexpr QueueingDisk kSmallVolume{1ms, 3500};
constexpr QueueingDisk kLargeVolume{1500us, 10'000};
constexpr QueueingDisk kWideVolume{2ms, 16'000};

std::string scan_changes(Report report, const std::function<void(Report&)>& edit = [](Report&) {}) {
  edit(report);
  advice::judge_report(report);
  return changed_settings(report.recommendation.settings);
}

Fleet fleet_with_reads(const std::vector<Report>& reports) {
  std::vector<Member> members;
  members.reserve(reports.size());
  for (const Report& report : reports) members.push_back(advice::member_of(report, {}, "r.json"));
  return advice::summarize(members);
}

TEST_CASE("each version gets the least depth that fills the disk", "[reads]") {
  CHECK(scan_changes(with_reads(kSmallVolume, 15)) ==
        "effective_io_concurrency=4 maintenance_io_concurrency=4");
  CHECK(scan_changes(with_reads(kLargeVolume, 15)) ==
        "effective_io_concurrency=16 maintenance_io_concurrency=16");
  CHECK(scan_changes(with_reads(kLargeVolume, 18)) == "io_workers=16");
  CHECK(scan_changes(with_reads(kLargeVolume, 19)) == "io_max_workers=16");
  CHECK(scan_changes(with_reads(kWideVolume, 18)) ==
        "effective_io_concurrency=32 maintenance_io_concurrency=32 io_workers=32");
}

TEST_CASE("a default stays on a tie, and is lowered where it only delays commits", "[reads]") {
  CHECK(scan_changes(with_reads(kSmallVolume, 18)).empty());
  CHECK(scan_changes(with_reads(kOneHead, 15)) == "maintenance_io_concurrency=1");
  CHECK(scan_changes(with_reads(kOneHead, 18)) ==
        "effective_io_concurrency=1 maintenance_io_concurrency=1");
  const Report kept = with_reads(kSmallVolume, 18);
  CHECK_THAT(formats::render(kept, formats::Format::summary, {}),
             Catch::Contains(
                 "effective_io_concurrency = 16, maintenance_io_concurrency = 16: keep these"));
}

TEST_CASE("a platter whose deeper queue is a little faster by luck keeps a depth of 1", "[reads]") {
  CHECK(scan_changes(with_reads(kOneHead, 15), [](Report& report) {
          report.probes.reads->depths[1].reads.per_second = 240;
        }) == "maintenance_io_concurrency=1");
}

TEST_CASE("a deeper scan's price is given however small it is", "[reads]") {
  const auto screen_with_sync = [](Micros at_best_depth) {
    Report report = with_reads(kLargeVolume, 15);
    report.probes.reads->depths.at(4).sync_time = at_best_depth;
    advice::judge_report(report);
    return formats::render(report, formats::Format::summary, {});
  };
  CHECK_THAT(screen_with_sync(kLargeVolume.latency + 50us), Catch::Contains("syncs 50 us slower"));
  CHECK_THAT(screen_with_sync(kLargeVolume.latency), Catch::Contains("syncs no slower"));
}

TEST_CASE("the advice starts from the server's own values", "[reads]") {
  CHECK(scan_changes(with_reads(kLargeVolume, 15), [](Report& report) {
          report.run->settings.effective_io_concurrency = 200;
          report.run->settings.maintenance_io_concurrency = 20;
        }) == "effective_io_concurrency=16");
  // No pool bounds the depth then.
  CHECK(scan_changes(with_reads(kSmallVolume, 18), [](Report& report) {
          report.run->settings.io_method = IoMethod::io_uring;
        }) == "effective_io_concurrency=4 maintenance_io_concurrency=4");
}

TEST_CASE("a depth that is faster but harms commits is not advised", "[reads]") {
  CHECK(scan_changes(with_reads(kLargeVolume, 15), [](Report& report) {
          for (DepthRow& row : report.probes.reads->depths) {
            if (row.depth > 8) row.sync_time = 20ms;
          }
        }) == "effective_io_concurrency=8 maintenance_io_concurrency=8");
}

TEST_CASE("few processors get few workers on a quick disk", "[reads]") {
  const auto with_cpus = [](unsigned cpus) {
    return scan_changes(with_reads({110us, 280'000}, 18),
                        [&](Report& report) { report.host.cpus = cpus; });
  };
  CHECK(with_cpus(2) == "io_workers=8");
  CHECK_THAT(with_cpus(16), Catch::Contains("io_workers=32"));
}

TEST_CASE("without a version, only what all take is advised, and the rest is named", "[reads]") {
  const Report report = with_reads(kLargeVolume, std::nullopt);
  CHECK(scan_changes(report) == "effective_io_concurrency=16 maintenance_io_concurrency=16");
  CHECK(report.recommendation.with_version == "--pg-version 18 would add io_workers = 16");
  CHECK(with_reads(kSmallVolume, std::nullopt).recommendation.with_version == std::nullopt);
}

TEST_CASE("reads that a cache answered give no advice, and pass no limit", "[reads]") {
  const auto edit = GENERATE(values<void (*)(Report&)>(
      {[](Report& report) { report.probes.reads->device_share = 0.1; },
       [](Report& report) { report.target.devices.front().rpm = 7200; }}));
  Report report = with_reads(kLargeVolume, 15);
  const Policy lenient{.max_read_latency = 1s};
  CHECK(advice::check(report, lenient).passed);
  edit(report);
  advice::judge_report(report);
  CHECK(report.probes.reads->cache == ReadCache::answered);
  CHECK(changed_settings(report.recommendation.settings).empty());
  CHECK(advice::figure_limits(report, lenient).at(0).status == LimitStatus::unproven);
  CHECK(advice::figure_limits(report, {.max_read_latency = 1ms}).at(0).status ==
        LimitStatus::missed);
}

TEST_CASE("reads that a host's memory may have answered get a cautious depth", "[reads]") {
  Report report = with_reads({40us, 60'000}, 15);
  CHECK(report.probes.reads->cache == ReadCache::no_sign);
  report.target.hypervisor = "KVM";
  report.target.devices.front().kind = "virtio";
  advice::judge_report(report);
  CHECK(changed_settings(report.recommendation.settings) == "effective_io_concurrency=8");
  CHECK(std::ranges::count(report.findings, "reads_cached", &Finding::code) == 1);
}

TEST_CASE("an unsafe or unfinished run gives no settings", "[reads]") {
  Report report = with_reads(kLargeVolume, 15);
  SECTION("unsafe") { report.target.filesystem.type = "tmpfs"; }
  SECTION("unfinished") { report.complete = false; }
  advice::judge_report(report);
  CHECK(changed_settings(report.recommendation.settings).empty());
  CHECK_THROWS_AS(formats::render(report, formats::Format::conf, {}), formats::NothingToPrint);
}

TEST_CASE("a fleet gets a depth that suits every host", "[reads][fleet]") {
  const auto advised = [](const std::vector<Report>& reports) {
    return changed_settings(fleet_with_reads(reports).recommendation.settings);
  };
  // Alone, these would get 8 and 16.
  CHECK(advised({with_reads({1500us, 6000}, 15, "a"), with_reads(kLargeVolume, 15, "b")}) ==
        "effective_io_concurrency=16 maintenance_io_concurrency=16");
  CHECK(advised({with_reads(kSmallVolume, 15, "a"), with_reads(kLargeVolume, 15, "b")}) ==
        "effective_io_concurrency=4");
  CHECK(advised({with_reads(kLargeVolume, 18, "a"), with_reads(kLargeVolume, 18, "b")}) ==
        "io_workers=16");
  CHECK_THAT(advised({with_reads(kLargeVolume, 18, "a"), with_reads(kLargeVolume, 19, "b")}),
             !Catch::Contains("workers"));
  for (const Report& other : {with_reads(kOneHead, 18, "b"), sample_report()}) {
    const Fleet fleet = fleet_with_reads({with_reads(kLargeVolume, 18, "a"), other});
    CHECK(changed_settings(fleet.recommendation.settings).empty());
  }
  CHECK(fleet_with_reads({with_reads(kLargeVolume, 18, "a"), with_reads(kOneHead, 18, "b")})
            .findings.at(0)
            .code == "advice_differs");
}

TEST_CASE("compare fails a disk whose reads became slow", "[reads]") {
  CHECK(advice::compare(with_reads(kSmallVolume, 15), with_reads({1100us, 3300}, 15)).passed);
  CHECK(!advice::compare(with_reads(kSmallVolume, 15), with_reads({3ms, 3500}, 15)).passed);
}

TEST_CASE("every format has the reads", "[reads]") {
  using formats::Format;
  const Report report = with_reads(kSmallVolume, 15);
  for (const auto& [format, text] :
       {std::pair{Format::summary, "1 ms each; 3,500 a second with 4 at a time"},
        {Format::text, "a cold page takes 16 times as long at random"},
        {Format::html, "The speed of reads"},
        {Format::csv, "reads at a depth of 16"},
        {Format::prometheus, "walprobe_reads_per_second{depth=\"16\",path=\"/srv/pg/wal\"} 3500"},
        {Format::prometheus, "walprobe_read_latency_seconds{path=\"/srv/pg/wal\"} 0.001"}})
    CHECK_THAT(formats::render(report, format, {}), Catch::Contains(text));
}

}  // namespace
}  // namespace walprobe::testing
