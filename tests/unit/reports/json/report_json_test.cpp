#include "reports/json/report_json.hpp"

#include "reports/advice/gate/check.hpp"
#include "reports/formats/render.hpp"
#include "reports/model/commands/policy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

constexpr std::string_view kContractOnly = R"({
  "probes": {
    "load": {"status": "ok", "results": [{"load": "checkpoint", "method": "fdatasync", "clients": 8, "commit_bytes": 512,
      "offered_per_second": 250, "achieved_per_second": 250.0, "sync_latency_us": null,
      "latency_us": {"count": 900, "mean": 2000, "p50": 1500, "p90": 4000, "p99": 48000, "p999": null, "max": 61000}}]},
    "methods": {"status": "ok", "results": [{"method": "fdatasync", "direct": false, "clients": 1.0, "commit_bytes": 512,
      "commits_per_second": 610.0, "latency_us": {"p50": 1600}}]},
    "alignment": {"status": "ok", "direct_io": "supported", "memory_bytes": 512, "offset_bytes": 4096},
    "cache": {"status": "ok", "behaviour": "flushed"},
    "postgres": {"status": "ok", "server_version": "15.4", "results": [
      {"method": "fdatasync", "direct": false, "clients": 1, "commit_bytes": 512, "commits_per_second": 590}]},
    "writer": {"status": "ok", "results": [{"writer": "page", "method": "fdatasync", "direct": false, "commits_per_second": 5.0}]},
    "insertion": {"status": "ok", "results": [{"slots": 8, "clients": 8, "records_per_second": 5.0}]},
    "checkpoint": {"status": "ok", "results": [{"schedule": "classic", "fair": true, "latency_us": {"p99": 900}}]},
    "sustained": {"status": "ok", "slowdown": {"after_seconds": 60.0, "ratio": 0.5}},
    "rotation": {"status": "ok", "rpm": 7200, "track_bytes": 1003520, "sequential_commits_per_second": 119.0, "timed_commits_per_second": 900.0}},
  "findings": [], "durability": {"verdict": "consistent", "evidence": ["a flush costs 1.6 ms"]},
  "recommendation": {"wal_sync_method": "fdatasync", "confidence": "tie", "basis": "postgres", "reasons": [], "settings": []},
  "target": {"path": "/srv/pg/wal", "filesystem": {"type": "xfs", "options": []}, "devices": []},
  "host": {"name": "db1", "kernel": "6.1"}, "complete": true, "tool": {"name": "walprobe", "version": "1"},
  "schema_version": 1, "kind": "report"})";

TEST_CASE("a report reads the same however it was saved") {
  const std::string json = report_json(sample_report());
  const std::string added =
      replaced(json, "\"host\": {",
               R"("later": [{"kind": "x", "complete": [1]}], "host": {"rack": {"name": 7},)");
  for (const std::string& saved :
       {json, "\xEF\xBB\xBF" + json, replaced(json, "\n", "\r\n"), replaced(json, "\n", ""),
        as_utf16(json), as_utf16(json, true), as_utf16(json).substr(2), added}) {
    CHECK((report_json(read_report(saved, "r.json")) == json));
  }
}

TEST_CASE("a report with only the contract's keys reads well in every format") {
  const Report report = read_report(kContractOnly, "r.json");
  const std::string text = formats::render(report, formats::Format::text);
  CHECK(contains(text, "590/s with 1 client"));
  CHECK(contains(text, "48 ms in a checkpoint"));
  for (const formats::Format format : formats::report_formats()) {
    const std::string out = formats::render(report, format);
    CHECK_FALSE((out.empty() || contains(out, "nan") || contains(out, " inf ")));
  }
}

TEST_CASE("names from a newer release are read past, but never pass a check or reach a config") {
  Report sample = sample_report();
  sample.probes.cache = CacheResult{.behaviour = CacheBehaviour::flushed};
  sample.findings = {{"no_journal", Severity::warning}};
  const std::string json = report_json(sample);
  const auto with = [&](const std::string& known) {
    return read_report(replaced(json, known + '"', known + "_new\""), "r.json");
  };

  CHECK(with("flushed").probes.cache->behaviour == CacheBehaviour::unknown);
  CHECK(with(R"("load": "idle)").probes.load->results.size() == 2);
  CHECK(with(R"("method": "open_sync)").probes.methods->results.size() == 9);
  CHECK(advice::check(with("flushed"), advice::default_policy()).passed);
  for (const char* vital : {"unverified", "warning", R"("wal_sync_method": "fdatasync)"}) {
    CAPTURE(vital);
    CHECK_FALSE(advice::check(with(vital), {.max_p99 = 1s}).passed);
    CHECK_THROWS_AS(formats::render(with(vital), formats::Format::conf), formats::NothingToPrint);
  }
}

TEST_CASE("columns that are new come after all those that were released") {
  const std::string csv = formats::render(sample_report(), formats::Format::csv);
  const std::string_view headings = split(csv, '\r').front();
  CHECK(headings.find("checkpoint.files_synced") < headings.find("latency_us.p99_ci95.low"));
  CHECK(contains(headings, "figure.value"));
}

TEST_CASE("a bad report is refused with the file and the cause") {
  const std::string json(kContractOnly);
  const std::string newer =
      replaced(replaced(json, "\"schema_version\": 1", "\"schema_version\": 2"), "\"findings\": []",
               "\"findings\": 1");
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "is empty"},
      {json.substr(0, json.size() / 2), "is truncated"},
      {json + json, "not valid JSON"},
      {json + std::string(1, '\0') + "x", "not valid JSON"},
      {"5 seconds per test", "not valid JSON at line 1"},
      {R"({"jobs": []})", "not a walprobe report"},
      {"[]", "not a walprobe report"},
      {replaced(json, "\"report\"", "\"check\""), "its kind is 'check'"},
      {newer, "schema_version 2"},
      {replaced(json, "48000", "\"48000\""), "probes.load.results[0].latency_us.p99 is a string"},
      {replaced(json, "48000", "-48000"), "negative latency_us"},
      {replaced(json, "\"clients\": 1.0", "\"clients\": 1.5"), "clients is 1.5"},
      {replaced(json, "\"complete\": true,", ""), "complete is missing"},
      {replaced(json, "\"complete\": true", "\"complete\": null"), "complete is null"},
      {replaced(json, "\"complete\": true", R"("complete": false, "complete": true)"),
       "complete is given twice"},
      {replaced(json, "48000", "1e308"), "too large to be a measurement"},
      {replaced(json, "610.0,", "610.0, \"ci95\": [1],"), "ci95 needs 2 items"},
      {replaced(json, "610.0,", "610.0, \"ci95\": [1, 2, 3],"), "one item too many"},
      {std::string(100'000, '['), "64 levels deep"},
  };
  for (const auto& bad : cases) {
    const std::string message = usage_error_of([&] { read_report(bad.first, "r.json"); });
    INFO(message);
    CHECK(message.starts_with("r.json"));
    CHECK(contains(message, bad.second));
  }
}

TEST_CASE("a policy is read strictly") {
  const std::string json =
      "{\r\n// for the WAL\r\n\"max_p99\": \"5ms\", \"min_commits\": 500, \"min_durability\": "
      "\"consistent\"}";
  CHECK(read_policy(as_utf16(json), "p") ==
        Policy{.max_p99 = 5ms, .min_commits = 500, .min_durability = Verdict::consistent});
  const auto refusal = [](std::string_view text) {
    return usage_error_of([&] { read_policy(text, "p"); });
  };
  CHECK(contains(refusal(R"({"max-p99": "5ms"})"), "did you mean 'max_p99'?"));
  CHECK(contains(refusal(R"({"max_p99": "5"})"), "has no unit"));
  CHECK(contains(refusal(R"({"max_p99": null, "min_commits": 1})"), "max_p99 is null"));
  CHECK(contains(refusal(R"({"min_commits": -1})"), "is not a rate"));
  CHECK(contains(refusal("{}"), "sets no limit"));
}

}  // namespace
}  // namespace walprobe::testing
