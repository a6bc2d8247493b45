#include "reports/advice/gate/check.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

using formats::Format;

TEST_CASE("the text report leads with the answer and fits 100 columns") {
  Report report = sample_report();
  const std::string sentence = join(std::vector<std::string>(40, "several words"), " ");
  report.recommendation.reasons = report.durability.evidence = {sentence, sentence};
  report.recommendation.settings.push_back({"commit_delay", "500", sentence});
  report.findings = {{"long", Severity::warning, sentence + ".", sentence}};
  const std::string text = formats::render(report, Format::text);
  CHECK(text.starts_with("/srv/pg/wal   xfs on nvme0n1, write-back cache\n\n  Commits "));
  for (const std::string_view line : split(text, '\n')) CHECK(display_width(line) <= 100);
  CHECK_FALSE(contains(text, "\x1b"));
  report.durability.verdict = Verdict::suspect;
  CHECK(contains(formats::render(report, Format::summary, {.colour = true}),
                 "\n\n  \x1b[1;31mSafe?"));
}

TEST_CASE("no format passes on a terminal escape or a stray byte") {
  for (const Format format : formats::report_formats()) {
    INFO(name(format));
    CHECK(formats::render(awkward_report(), format).find_first_of("\x1b\xff") == std::string::npos);
  }
}

// A volume that holds `headroom` times a peak of 400 commits a second.
Report sized_report(double headroom) {
  Report report = sample_report();
  CapacityResult& capacity = report.probes.capacity.emplace();
  capacity.workload.commits_per_second = 400;
  capacity.target_p99 = 20ms;
  capacity.headroom = headroom;
  capacity.commits_per_second = 400 * headroom;
  capacity.steps = {{.offered_per_second = 400 * headroom, .latency = {.p99 = 9ms}, .met = true}};
  capacity.enough = headroom > 1 ? Enough::yes : Enough::no;
  capacity.limited_by = LimitedBy::iops;
  capacity.explanation = "the disk allows 3,000 IOPS";
  capacity.remedy = "use a disk with more IOPS";
  capacity.split = {.wal = 0.15, .page_writes = 0.3, .reads = 0.55};
  report.sync_range = {
      .sync_time = 900us, .meets_etcd = true, .summary = "usual for a network volume", .p99 = 2ms};
  report.findings = {{"power_cut_advised", Severity::warning, "routine", "cut it"}};
  return report;
}

TEST_CASE("a healthy disk's screen has the answer first, and one fact to a line") {
  CHECK(formats::render(sized_report(2.4), Format::summary) ==
        R"(/srv/pg/wal   xfs on nvme0n1, write-back cache

  Enough?      Yes: 2.4 times your peak of 400 commits/s, with p99 under 20 ms
  Limit        The disk allows 3,000 IOPS: 55% reads, 30% page writes, 15% WAL
  Safe?        Unverified: a cache answers the syncs
  Sync         900 us, usual for a network volume

  wal_sync_method = fdatasync   keep the default

30 s, 0 B written. For every table, add -v.
)");
  const std::string all = formats::render(sized_report(2.4), Format::text);
  for (const char* part :
       {"960 commits/s", "at full speed", "in a checkpoint", "etcd", "more IOPS", "routine"})
    CHECK(contains(all, part));
}

TEST_CASE("a screen says what to do only when something is wrong") {
  Report report = sized_report(0.6);
  report.findings.push_back({"no_journal", Severity::warning, "it has no journal", "add one"});
  const std::string screen = formats::render(report, Format::summary);
  for (const char* part :
       {"No: it handles 60% of your peak", "Next         Use a disk with more IOPS",
        "[no_journal]\n               Next: add one"})
    CHECK(contains(screen, part));

  report.durability.verdict = Verdict::unsafe;
  const std::string unsafe = formats::render(report, Format::summary);
  CHECK(contains(unsafe, "\n\n  Safe?        No, unsafe"));
  CHECK_FALSE(contains(unsafe, "your peak"));
}

TEST_CASE("etcd is on the screen only if its policy was asked for") {
  Report report = sized_report(2.4);
  for (const Policy& policy : {advice::etcd_policy(), advice::default_policy()}) {
    report.check = advice::check(report, policy);
    CHECK(contains(formats::render(report, Format::summary), "etcd") ==
          (policy == advice::etcd_policy()));
  }
}

TEST_CASE("the page has the verdict, its chart, what to do, and then the rest") {
  Report report = sized_report(2.4);
  report.recommendation.settings.push_back({"min_wal_size", "512MB", "fewer new segments"});
  report.recommendation.settings.push_back({"max_wal_size", "2GB", "it is enough", "2GB"});
  const std::string page = formats::render(report, Format::html);
  std::size_t at = 0;
  for (const char* part : {"\"verdict good\"", "Yes: 2.4 times", "target, 20 ms",
                           "your peak, 400/s", "What to do", "Set <code>min_wal_size = 512MB",
                           "The figures", "<th>wal_sync_method", "<th>max_wal_size", "Tables"}) {
    CAPTURE(part);
    at = page.find(part, at);
    REQUIRE(at != std::string::npos);
  }
  CHECK_FALSE(contains(page, "class=\"warning\""));

  SECTION("a critical finding outranks the speed") {
    report.findings = {{"fsync_off", Severity::critical, "fsync is off", "turn it on"}};
    CHECK(contains(formats::render(report, Format::html),
                   "</small>Not until this is fixed: fsync is off"));
  }
  SECTION("only changes are things to do") {
    const std::size_t first = page.find("What to do");
    const std::string steps = page.substr(first, page.find("</section>", first) - first);
    CHECK_FALSE(contains(steps, "wal_sync_method"));
    CHECK_FALSE(contains(steps, "max_wal_size"));
  }
  SECTION("a check that passed follows the answer, and names its limits") {
    report.check = advice::check(report, {.max_p99 = 1s});
    const std::string gated = formats::render(report, Format::html);
    CHECK(gated.find("Yes: 2.4 times") < gated.find("your limits?</small>Yes: "));
    CHECK(contains(gated, "(limit: at most 1 s)"));
  }
  SECTION("a check that failed comes before the good news") {
    report.check = advice::check(report, {.max_p99 = 1us});
    const std::string gated = formats::render(report, Format::html);
    CHECK(gated.find("your limits?</small>No: the p99 was") < gated.find("Yes: 2.4 times"));
    CHECK(contains(gated, "\"verdict good second\""));
  }
}

TEST_CASE("noise is the advice's finding, and no format's") {
  Report report = sample_report();
  const auto noted = [&] {
    advice::judge_report(report);
    return std::ranges::count(report.findings, "noisy_figures", &Finding::code) > 0;
  };
  CHECK_FALSE(noted());
  report.probes.methods->results.front().commits = {100, {}, Interval{40, 160}};
  CHECK(noted());
}

TEST_CASE("without a critical finding, config formats depend on the advice alone") {
  Report report = sample_report();
  Report rerun = awkward_report();
  std::erase_if(rerun.findings,
                [](const Finding& finding) { return finding.severity == Severity::critical; });
  report.recommendation.settings.push_back({"wal_buffers", "16MB", "12% faster"});
  rerun.recommendation.settings.insert(rerun.recommendation.settings.begin(),
                                       {"wal_buffers", "2048", "14% faster"});
  for (const Format format : {Format::conf, Format::sql, Format::patroni, Format::cnpg}) {
    CHECK(formats::render(report, format) == formats::render(rerun, format));
  }
  CHECK(formats::render(report, Format::conf)
            .ends_with("\nwal_sync_method = 'fdatasync'\nwal_buffers = '16MB'\n"));
}

TEST_CASE("an edited report cannot put its own settings into a config") {
  for (const AdvisedSetting& setting :
       std::vector<AdvisedSetting>{{"fsync", "off"},
                                   {"archive_command", "true"},
                                   {"debug_io_direct", "wal"},
                                   {"commit_delay", "0'\nfsync = 'off"},
                                   {"commit_delay", "999999"},
                                   {"wal_sync_method", "fsync"}}) {
    Report report = sample_report();
    report.recommendation.settings.push_back(setting);
    CHECK(contains(usage_error_of([&] { formats::render(report, Format::sql); }), setting.name));
  }
  Report unsafe = sample_report();
  unsafe.durability.verdict = Verdict::unsafe;
  CHECK_THROWS_AS(formats::render(unsafe, Format::conf), formats::NothingToPrint);
}

TEST_CASE("metrics are in base units, and the run's time survives another spelling") {
  Report report = sample_report();
  report.probes.load->results[1].latency.p99 = 1900us;
  for (const char* started :
       {"2026-01-01T00:00:00Z", "2026-01-01T05:30:00.000+05:30", "2025-12-31T19:00:00-0500"}) {
    report.run->started_at = started;
    const std::string metrics = formats::render(report, Format::prometheus);
    CHECK(contains(metrics,
                   "walprobe_last_run_timestamp_seconds{path=\"/srv/pg/wal\"} 1767225600\n"));
    CHECK(contains(metrics, "load=\"checkpoint\",path=\"/srv/pg/wal\"} 0.0019\n"));
  }
}

TEST_CASE("charts stay finite whatever the figures") {
  for (const double figure : {0.0, 1e-300, 1e300}) {
    Report report = sample_report();
    for (MethodRow& row : report.probes.methods->results)
      row.commits = {figure, {}, Interval{figure, figure}};
    for (LoadRow& row : report.probes.load->results) {
      row.latency = {.p50 = Micros(figure), .histogram = "not one"};
      row.series = {Seconds(figure), {1}, {Micros(figure)}, {Micros(figure)}};
    }
    const std::string html = formats::render(report, Format::html);
    CHECK(contains(html, "Latency over time"));
    CHECK_FALSE((contains(html, "nan") || contains(html, "inf")));
  }
}

}  // namespace
}  // namespace walprobe::testing
