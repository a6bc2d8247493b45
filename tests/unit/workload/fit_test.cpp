#include <fmt/format.h>

#include "database/dry_run.hpp"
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

database::Work work_at(double times, const DatabaseModel& model, const Settings& settings = {}) {
  return database::dry_run(model, settings, times * *model.commits_per_second).cycle.mean();
}

TEST_CASE("the model of a typed workload matches it, and its page writes grow with the load",
          "[workload]") {
  const DatabaseModel model = typed(
      R"({"commits_per_second": 500, "wal_bytes_per_second": 1e6, "page_writes_per_second": 100})");
  CHECK(model.played_page_writes_per_second.value() == Approx(100).epsilon(0.05));
  CHECK(model.played_wal_bytes_per_second.value() == Approx(1e6).epsilon(0.01));
  // Five commits per page write do not prove that pages are reused, so twice the load must write
  // twice the pages.
  CHECK(work_at(2, model).page_writes() == Approx(200).epsilon(0.05));
  CHECK(work_at(2, model).checkpointer.neighbours() == 0);
}

TEST_CASE("page writes level off with the load only as far as the captured images did",
          "[workload]") {
  const auto with_curve = [](const char* curve) {
    return typed(fmt::format(
        R"({{"commits_per_second": 500, "wal_bytes_per_second": 1e6, "page_writes_per_second": 100,
        "images_per_second": 100, "images_per_second_by_tenth": [{}]}})",
        curve));
  };
  CHECK(work_at(4, with_curve("900, 90, 9, 1, 0, 0, 0, 0, 0, 0")).page_writes() ==
        Approx(100).epsilon(0.05));
  // Half of the pages are the head, which does not grow. The other half keep coming at the rate of
  // the curve's end, which grows with the load.
  CHECK(work_at(4, with_curve("550, 50, 50, 50, 50, 50, 50, 50, 50, 50")).page_writes() >=
        0.95 * (50 + 4 * 50));
}

TEST_CASE("pages that a table grows by keep in proportion to the commits", "[workload]") {
  const DatabaseModel model = typed(
      R"({"commits_per_second": 500, "wal_bytes_per_second": 3e6, "page_writes_per_second": 500, "images_per_second": 0})");
  const database::Work work = work_at(2, model);
  // Vacuum writes each new page a second time.
  CHECK(work.page_writes() == Approx(2000).epsilon(0.02));
  CHECK(*model.played_page_writes_per_second == Approx(500).epsilon(0.02));
  CHECK(work.record_bytes == Approx(6e6));
  // Only the new pages that still fit in the pool are zeros when the checkpoint syncs.
  CHECK(work.new_pages == Approx(16'384 / 30.0));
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

}  // namespace
}  // namespace walprobe::testing
