#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "database/dry_run.hpp"
#include "postgres/conninfo.hpp"
#include "reports/advice/capture/captured.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

DatabaseModel typed(std::string_view json) {
  const WorkloadFile file = read_workload(json, "w.json");
  workload::check_figures(file, "w.json");
  return workload::fit(file, workload::settings_of(file));
}

bool has_finding(const WorkloadFile& file, std::string_view code) {
  return std::ranges::count(file.findings, code, &Finding::code) > 0;
}

// One every 10 s for 20 minutes. It writes 100 commits a second, and 400 from minute 10 to 15; each
// has 4 kB of WAL and a quarter of a page. Ten times as many only read.
std::vector<ServerSample> busy_server() {
  std::vector<ServerSample> samples;
  double commits = 0;
  for (int second = 0; second <= 1200; second += 10) {
    commits += second > 600 && second <= 900 ? 4000 : 1000;
    samples.push_back({.time = Seconds(second),
                       .major = 16,
                       .connections = 12,
                       .transaction_ids = commits,
                       .commits = 11 * commits,
                       .wal_position = 4000 * commits,
                       .wal_bytes = 4000 * commits,
                       .checkpoint_writes = commits / 4,
                       .checkpoint_started = Seconds(second - second % 300),
                       .redo_position = second - second % 300});
  }
  return samples;
}

TEST_CASE("the busiest checkpoint interval is the peak, and only commits that write count",
          "[capture]") {
  const WorkloadFile file = advice::workload_of(busy_server(), {}, 0);
  CHECK(file.peak.commits == 400);
  CHECK(file.peak.wal_bytes == 1.6e6);
  CHECK(file.peak.page_writes == 100);
  CHECK(file.mean->commits == 175);
  CHECK(file.clients == 12U);
  CHECK(file.findings.empty());
}

TEST_CASE("a reset of the statistics leaves a gap, not a false figure", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : std::span(samples).subspan(20)) {
    sample.era = "later";
    sample.commits -= 200'000;
    *sample.wal_bytes -= 7e7;
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.peak.wal_bytes == 1.6e6);
  CHECK(file.observed == 1190s);
  CHECK(has_finding(file, "capture_gaps"));
}

TEST_CASE("before version 16, a table's growth is counted once, however late it is reported",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    sample.major = 15;
    sample.images = 0;
    sample.backend_writes = sample.checkpoint_writes + (sample.time > 0s ? 7500 : 0);
  }
  CHECK(advice::workload_of(samples, {}, 0).peak.page_writes == 25);
}

TEST_CASE("a capture says what makes its figures less than they seem", "[capture]") {
  const std::vector<ServerSample> samples = busy_server();
  const WorkloadFile file =
      advice::workload_of(std::span(samples).subspan(1, 10),
                          {{"synchronous_commit", "off"}, {"full_page_writes", "off"}}, 0);
  for (const char* code : {"no_whole_checkpoint", "asynchronous_commits", "no_page_images"})
    CHECK(has_finding(file, code));
}

TEST_CASE("max_wal_size holds an interval's WAL by the server's arithmetic, and is never lowered",
          "[capture]") {
  // 1.6 MB a second for 300 s, a quarter more, times 1.9, is 1.06 GiB.
  const auto advised = [](const char* current) {
    return advice::workload_of(busy_server(), {{"max_wal_size", current}}, 0).settings.at(0);
  };
  CHECK(advised("1GB").value == "2GB");
  CHECK(advised("1GB").needs == Activation::reload);
  CHECK(advised("8GB").value == "8GB");
}

TEST_CASE("a statement that ends in a capture brings no false peak with it", "[capture]") {
  // A COPY of 1 MB a second, which had run for long before.
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    sample.wal_position += 1e6 * sample.time.count();
    if (sample.time < 290s) continue;
    *sample.wal_bytes += 3e9;
    sample.backend_writes = 3e9 / kPageBytes;
  }
  const WorkloadRates peak = advice::workload_of(samples, {}, 0).peak;
  CHECK(peak.wal_bytes.value() == Approx(1.4e6));
  CHECK(peak.backend_writes.value() == Approx(1e6 / kPageBytes).epsilon(0.4));

  samples.resize(29);
  const WorkloadFile unfinished = advice::workload_of(samples, {}, 0);
  CHECK(unfinished.peak.wal_bytes.value() == Approx(1.4e6));
  CHECK(unfinished.peak.backend_writes.value() == Approx(1e6 / kPageBytes));
  CHECK(has_finding(unfinished, "work_unreported"));
}

TEST_CASE("the padding of segments that archive_timeout cuts short is no WAL to play",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) sample.wal_position += 2e5 * sample.time.count();
  CHECK(advice::workload_of(samples, {{"archive_timeout", "1min"}}, 0).peak.wal_bytes == 1.6e6);
}

TEST_CASE("savepoints are not counted as commits", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) {
    sample.wal_flushes = 20 * sample.time.count();
    sample.transaction_ids = 220 * sample.time.count();
    sample.active_milliseconds = 100 * sample.time.count();
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.peak.commits.value() == Approx(20).epsilon(0.15));
  CHECK(has_finding(file, "commits_uncertain"));
  // Commits that share their syncs are many sessions at work.
  for (ServerSample& sample : samples) sample.active_milliseconds = 12'000 * sample.time.count();
  CHECK(advice::workload_of(samples, {}, 0).peak.commits == 220);
}

TEST_CASE("reads are the disk's own on its host, and a range from afar", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) sample.reads = 176 * sample.time.count();
  const WorkloadFile afar = advice::workload_of(samples, {}, 0);
  CHECK((afar.peak.page_reads == 176 && afar.peak.least_page_reads == 0));
  CHECK(has_finding(afar, "reads_may_be_cached"));
  const Settings settings = workload::settings_of(afar);
  CHECK(workload::fit(afar, settings).page_reads_per_second == 176);
  CHECK(workload::fit(afar, settings, workload::Reading::cheaper).page_reads_per_second == 0);

  for (ServerSample& sample : samples) {
    sample.device_reads = 26 * sample.time.count();
    sample.device_bytes_read = *sample.device_reads * kPageBytes;
  }
  const WorkloadFile on_host = advice::workload_of(samples, {}, 0);
  CHECK(on_host.peak.page_reads == 26);
  CHECK_FALSE(has_finding(on_host, "reads_may_be_cached"));
}

TEST_CASE("the kernel's counters show which pages are neighbours", "[capture]") {
  // The checkpointer's pages go in pairs. Every half minute 9,600 others go in 300 writes.
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    const double bursts = std::floor(sample.time / 30s);
    sample.wal_flushes = sample.transaction_ids;
    sample.device_writes = *sample.wal_flushes + sample.checkpoint_writes / 2 + 300 * bursts;
    sample.device_bytes_written =
        sample.wal_position +
        kPageBytes * (*sample.wal_flushes + sample.checkpoint_writes + 9600 * bursts);
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.steady_neighbours.value() == Approx(0.5));
  CHECK(file.burst_neighbours.value() == Approx(31.0 / 32));
}

TEST_CASE("the fall of images after a checkpoint begins is captured, whatever the load does",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  double images = 0;
  for (double last = 0; ServerSample & sample : samples) {
    const bool early = std::fmod(sample.time.count() + 299, 300) < 25;
    images +=
        (early ? 1 : 0.1) * (sample.transaction_ids - std::exchange(last, sample.transaction_ids));
    sample.images = images;
    sample.wal_records = 5 * sample.transaction_ids;
  }
  const std::vector<double> curve = advice::workload_of(samples, {}, 0).image_curve;
  REQUIRE(curve.size() == 10);
  CHECK(curve.front() > 4 * curve[5]);
  CHECK(curve[5] == Approx(40));
}

database::Work work_at(double times, const DatabaseModel& model, const Settings& settings = {}) {
  return database::dry_run(model, settings, times * *model.commits_per_second).cycle.mean();
}

TEST_CASE("a typed workload gives back its figures, and its pages keep growing with the load",
          "[workload]") {
  const DatabaseModel model = typed(
      R"({"commits_per_second": 500, "wal_bytes_per_second": 1e6, "page_writes_per_second": 100})");
  CHECK(model.played_page_writes_per_second.value() == Approx(100).epsilon(0.05));
  CHECK(model.played_wal_bytes_per_second.value() == Approx(1e6).epsilon(0.01));
  // Five commits for each page do not show that the same pages would take twice as many.
  CHECK(work_at(2, model).page_writes() == Approx(200).epsilon(0.05));
  CHECK(work_at(2, model).checkpointer.neighbours() == 0);
}

TEST_CASE("pages stop growing with the load only as far as the images were seen to stop",
          "[workload]") {
  const auto with_curve = [](const char* curve) {
    return typed(fmt::format(
        R"({{"commits_per_second": 500, "wal_bytes_per_second": 1e6, "page_writes_per_second": 100,
        "images_per_second": 100, "images_per_second_by_tenth": [{}]}})",
        curve));
  };
  CHECK(work_at(4, with_curve("900, 90, 9, 1, 0, 0, 0, 0, 0, 0")).page_writes() ==
        Approx(100).epsilon(0.05));
  // Half the pages are a head. The other half come at the last slope that was seen.
  CHECK(work_at(4, with_curve("550, 50, 50, 50, 50, 50, 50, 50, 50, 50")).page_writes() >=
        0.95 * (50 + 4 * 50));
}

TEST_CASE("pages that a table grows by keep in proportion to the commits", "[workload]") {
  const DatabaseModel model = typed(
      R"({"commits_per_second": 500, "wal_bytes_per_second": 3e6, "page_writes_per_second": 500, "images_per_second": 0})");
  const database::Work work = work_at(2, model);
  // Vacuum's part: a minute's pages less the 16,384 in the pool, in a burst of 35 s.
  CHECK(work.page_writes() == Approx(1000 + (60'000 - 16'384) / 35.0).epsilon(0.02));
  CHECK(*model.played_page_writes_per_second == Approx(500).epsilon(0.02));
  CHECK(work.record_bytes == Approx(6e6));
  CHECK(work.new_pages == Approx(1000));
}

TEST_CASE("evictions merge where a checkpoint alone cannot account for the merging", "[workload]") {
  Capture capture{.peak = {.commits = 200,
                           .wal_bytes = 1.25e6,
                           .page_writes = 330,
                           .images = 1,
                           .bgwriter_writes = 130,
                           .new_pages = 198,
                           .buffer_misses = 198},
                  .checkpoint_interval = 30s,
                  .server_settings = {{"shared_buffers", "128MB"}},
                  .data_bytes = 1.9e8};
  const auto operations = [&](double merged) {
    capture.steady_neighbours = merged;
    const Settings settings = workload::settings_of(capture);
    const database::Work work =
        database::dry_run(workload::fit(capture, settings), settings, 200).cycle.mean();
    return work.checkpointer.operations + work.bgwriter.operations;
  };
  CHECK(operations(0.92) == Approx(0.08 * 330).epsilon(0.25));
  CHECK(operations(0.5) > 100);
}

TEST_CASE("settings given for a run reach a captured workload", "[workload]") {
  const WorkloadFile file = read_workload(
      R"({"commits_per_second": 500, "wal_bytes_per_second": 2e5, "page_writes_per_second": 100, "images_per_second": 0,
          "server_settings": [{"name": "full_page_writes", "value": "off"}]})",
      "w.json");
  Settings settings = workload::settings_of(file);
  const auto cycle = [&] {
    return database::dry_run(workload::fit(file, settings), settings, 500).cycle;
  };
  CHECK(cycle().wal_bytes(cycle().mean()) == Approx(2e5));
  apply_setting(settings, "full_page_writes", "on");
  CHECK(cycle().wal_bytes(cycle().mean()) == Approx(2e5 + 100 * kUsualImageBytes).epsilon(0.01));
  apply_setting(settings, "checkpoint_timeout", "45s");
  CHECK(cycle().length == 45s);
  apply_setting(settings, "max_wal_size", "64MB");
  CHECK(cycle().length < 30s);
}

TEST_CASE("a mistake in a workload file is named", "[workload]") {
  for (const auto& [json, named] : std::to_array<std::pair<const char*, const char*>>(
           {{R"({"commit_per_second": 5})", "commits_per_second"},
            {R"({"wal_bytes_per_second": 5e6})", "no commits_per_second"},
            {R"({"commits_per_second": 5})", "wal_bytes_per_second"},
            {R"({"commits_per_second": -5, "page_writes_per_second": 1})", "commits_per_second"},
            {R"({"commits_per_second": 500, "wal_bytes_per_second": 3})",
             "wal_bytes_per_second is 3"},
            {R"({"commits_per_second": 5, "page_writes_per_second": 1, "clients": 0})", "clients"},
            {R"({"kind": "report"})", "workload"}})) {
    const std::string message = usage_error_of([text = json] { typed(text); });
    INFO(message);
    CHECK(contains(message, named));
  }
}

TEST_CASE("a workload of format 1 opens, however it was saved", "[workload][fixture]") {
  const std::string stored = read_file(source_directory() / "tests/fixtures/workload-v1.json");
  for (const std::string& variant : {stored, replaced(stored, "\n", "\r\n"), as_utf16(stored),
                                     "\xEF\xBB\xBF// Our peak\n" + stored}) {
    const WorkloadFile file = read_workload(variant, "w.json");
    CHECK(file.source == WorkloadSource::statistics);
    CHECK(file.server_setting("checkpoint_timeout") == "30s");
    CHECK(file.settings.at(0).name == "max_wal_size");
    CHECK(typed(variant).played_page_writes_per_second.value() == Approx(403).epsilon(0.05));
  }
}

TEST_CASE("a password leaves the connection string", "[capture]") {
  for (const auto& [given, shown] : std::to_array<std::pair<const char*, const char*>>(
           {{"host=db1 password='s3 c@t' user=u", "host=db1 user=u"},
            {R"(password = s3\ c@t host=db1)", "host=db1"},
            {"postgresql://u:s3%20c@t@db1/shop", "postgresql://u@db1/shop"},
            {"postgres://db1/shop?password=s3%20c%40t&sslmode=require",
             "postgres://db1/shop?sslmode=require"}})) {
    const postgres::Conninfo conninfo = postgres::split_off_password(given);
    CHECK(conninfo.without_password == shown);
    CHECK(conninfo.password == "s3 c@t");
  }
  CHECK(postgres::split_off_password("postgresql://u:se?cr=et@db1").without_password ==
        "postgresql://u@db1");
  for (const std::string given : {"postgresql://:5432/postgres?host=/run/pg&user=me@corp.com",
                                  "postgresql://[::1]:5432,db2:6432/shop?user=me@corp.com"})
    CHECK(postgres::split_off_password(given).without_password == given);
  for (const char* given :
       {"password='secret", "sslpassword=secret", "pg://u:secret@db1", "postgresql://u:secret%@db1",
        "postgresql://u:se/cr?e=t@db1", "postgresql://u:secret@db1/my@shop",
        "postgresql://db1?password=secret&user=me@db1", "Password=secret",
        "host=db1;password=secret"}) {
    const std::string message = usage_error_of([&] { postgres::split_off_password(given); });
    CHECK(message.starts_with("--dbname"));
    CHECK_FALSE(contains(message, "secret%"));
    CHECK_FALSE(contains(message, "'secret"));
  }
}

}  // namespace

}  // namespace walprobe::testing
