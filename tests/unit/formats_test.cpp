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
  CHECK(text.starts_with(
      "/srv/pg/wal   xfs on nvme0n1, write-back cache\n\n  wal_sync_method = fdatasync   several"));
  for (const std::string_view line : split(text, '\n')) CHECK(display_width(line) <= 100);
  CHECK_FALSE(contains(text, "\x1b"));
  CHECK(contains(formats::render(report, Format::text, {.colour = true}),
                 "\x1b[1;33munverified\x1b[0m"));
}

TEST_CASE("no format passes on a terminal escape or a stray byte") {
  for (const Format format : formats::report_formats()) {
    INFO(name(format));
    CHECK(formats::render(awkward_report(), format).find_first_of("\x1b\xff") == std::string::npos);
  }
}

TEST_CASE("a summary fits one screen, and keeps what scripts grep for") {
  Report report = sample_report();
  report.findings = {{"power_cut_advised", Severity::warning, "routine", "cut it"},
                     {"no_journal", Severity::warning, "it has no journal", "add one"}};
  report.probes.load->results[0].latency.p99 = 810ms;
  const std::string screen = formats::render(report, Format::summary);
  CHECK(split(screen, '\n').size() <= 24);
  for (const std::string_view line : split(screen, '\n')) CHECK(display_width(line) <= 100);
  for (const char* part : {"wal_sync_method = fdatasync", "Durability", "Commits", "p99",
                           "[no_journal]. Next: add one"})
    CHECK(contains(screen, part));
  CHECK_FALSE(contains(screen, "routine"));

  const std::string page = formats::render(report, Format::html);
  CHECK(contains(page, R"(<div class="bad"><dt>p99<i>bad</i>)"));
  CHECK(page.find("it has no journal") < page.find("<svg"));
  CHECK(page.find("Advised settings") == page.rfind("Advised settings"));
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
