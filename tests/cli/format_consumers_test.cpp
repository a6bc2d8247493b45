// Each format, given to a program that really reads it.
#include "postgres/cluster.hpp"
#include "postgres/server_user.hpp"
#include "tests/cli/saved_reports.hpp"

namespace walprobe::testing {
namespace {

// The awkward text as the formats show it, after a trip through JSON.
std::string shown_awkward_text() {
  return printable(read_report(report_json(awkward_report()), "r").host.name);
}

// That report under each command that has `format`.
std::vector<std::string> awkward_outputs(const std::string& format) {
  const SavedReports saved;
  saved.save("r.json", awkward_report());
  saved.save("twin.json", awkward_report());
  std::vector<std::string> outputs;
  for (Arguments command : std::vector<Arguments>{{"render", "r.json"},
                                                  {"check", "r.json"},
                                                  {"compare", "r.json", "twin.json"},
                                                  {"summarize", "."}}) {
    command.insert(command.end(), {"--format", format});
    if (const Finished finished = saved.run(command); finished.status != 2)
      outputs.push_back(finished.out);
  }
  REQUIRE(outputs.size() >= 2);
  return outputs;
}

std::string advised_config(const std::string& format, SyncMethod method,
                           const std::string& commit_delay) {
  Report report = awkward_report();
  report.recommendation.wal_sync_method = method;
  report.recommendation.settings = {{"wal_sync_method", name(method), kAwkwardText},
                                    {"commit_delay", commit_delay},
                                    {"wal_recycle", "off"},
                                    {"checkpoint_flush_after", "1MB"}};
  return checked_output(walprobe_command({"render", "-", "--format", format}), report_json(report));
}

// A reload takes effect a moment after its signal.
std::string settings_once_reloaded(postgres::Cluster& cluster, const std::string& method) {
  std::string shown;
  for (int attempt = 0; attempt < 200 && !shown.starts_with(method); ++attempt) {
    shown = cluster.query({"SHOW wal_sync_method", "SHOW commit_delay", "SHOW wal_recycle",
                           "SHOW checkpoint_flush_after"});
  }
  return join(words(shown), " ");
}

TEST_CASE("a real server takes conf through include_dir, and sql through psql", "[untimed]") {
  const auto bindirs = postgres::likely_bindirs();
  if (!consumer_works({(bindirs.empty() ? "" : bindirs.front() + "/") + "postgres", "--version"}))
    return;
  const TempDirectory home;
  std::filesystem::permissions(home.path(), std::filesystem::perms(0755));
  std::filesystem::create_directory(home / "conf.d");
  postgres::ClusterPlan plan{postgres::find_installation(std::nullopt)};
  plan.user = postgres::server_user({}, {home.path()}, plan.installation);
  const os::PosixDirectory parent(home.path());
  postgres::Cluster cluster(plan, parent, parent);

  write_file(home / "conf.d/90-walprobe.conf",
             advised_config("conf", SyncMethod::open_datasync, "120"));
  cluster.put_file("postgresql.auto.conf", "include_dir = '" + home / "conf.d" + "'\n");
  cluster.reconfigure({});
  CHECK(settings_once_reloaded(cluster, "open_datasync") == "open_datasync 120 off 1MB");

  cluster.put_file("postgresql.auto.conf", "\n");
  cluster.put_file("walprobe.sql", advised_config("sql", SyncMethod::open_sync, "340"));
  cluster.finish(os::Process(cluster.client(
      "psql", {"--no-psqlrc", "--set", "ON_ERROR_STOP=1", "--file", "walprobe.sql"})));
  CHECK(settings_once_reloaded(cluster, "open_sync") == "open_sync 340 off 1MB");
}

TEST_CASE("a YAML parser finds strings where Patroni and CloudNativePG look", "[untimed]") {
  if (!consumer_works({kPython, "-c", "import yaml"})) return;
  const Arguments to_json{
      kPython, "-c",
      "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)), end='')"};
  const std::string shared =
      R"({"postgresql": {"parameters": {"wal_sync_method": "fsync", "commit_delay": "10", )"
      R"("wal_recycle": "off", "checkpoint_flush_after": "1MB"}}})";
  CHECK(checked_output(to_json, advised_config("patroni", SyncMethod::fsync, "10")) == shared);
  CHECK(checked_output(to_json, advised_config("cnpg", SyncMethod::fsync, "10")) ==
        "{\"spec\": " + shared + "}");
}

TEST_CASE("an XML parser finds unique cases, true tallies and the host in JUnit", "[untimed]") {
  if (!consumer_works({kPython, "--version"})) return;
  const char* script = R"(
import sys, xml.etree.ElementTree as tree
root = tree.parse(sys.stdin.buffer).getroot()
keys = [(case.get('classname'), case.get('name')) for case in root.iter('testcase')]
assert len(keys) == len(set(keys)) == int(root.get('tests'))
assert len(root.findall('.//failure')) == int(root.get('failures'))
sys.stdout.buffer.write(keys[0][0].encode()))";
  for (const std::string& xml : awkward_outputs("junit"))
    CHECK(checked_output({kPython, "-c", script}, xml) == "walprobe." + shown_awkward_text());
}

TEST_CASE("a CSV reader finds even rows and no formula", "[untimed]") {
  if (!consumer_works({kPython, "--version"})) return;
  const char* script = R"(
import csv, io, sys
rows = list(csv.reader(io.TextIOWrapper(sys.stdin.buffer, 'utf-8', newline=''), strict=True))
assert len({len(row) for row in rows}) == 1
assert not any(cell.startswith(('=', '+', '@')) for row in rows for cell in row)
sys.stdout.buffer.write(rows[1][rows[0].index('host')].encode()))";
  for (const std::string& csv : awkward_outputs("csv"))
    CHECK(checked_output({kPython, "-c", script}, csv) == "'" + shown_awkward_text());
}

TEST_CASE("promtool accepts the metrics", "[untimed]") {
  if (!consumer_works({"promtool", "--version"})) return;
  for (const std::string& metrics : awkward_outputs("prometheus")) {
    CHECK(contains(metrics, "# TYPE walprobe_"));
    checked_output({"promtool", "check", "metrics"}, metrics);
  }
}

TEST_CASE("GitHub's Markdown parser finds tables, and no markup in a report's text", "[untimed]") {
  if (!consumer_works({"cmark-gfm", "--version"})) return;
  for (const std::string& markdown : awkward_outputs("markdown")) {
    const std::string html = checked_output(
        {"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"},
        markdown);
    CHECK(contains(html, "<table>"));
    CHECK(contains(
        html,
        R"(&lt;script&gt;alert(1)&lt;/script&gt; &amp;amp; ]]&gt; a|b *c* [d](e) \ \x1b[31m)"));
    CHECK_FALSE((contains(html, "<script") || contains(html, "<a ") || contains(html, "<em>")));
  }
}

TEST_CASE("Chromium finds the charts, and nothing to run or fetch", "[untimed][thorough]") {
  if (!consumer_works({"chromium", "--version"})) return;
  const TempDirectory home;
  write_file(home / "r.html", awkward_outputs("html").front());
  // The sandbox cannot start as root or in most containers, and the page is our own.
  const std::string page = checked_output(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + home / "profile", "--dump-dom",
       "file://" + home / "r.html"});
  for (const char* part :
       {"<svg", "commits per second", "Latency by percentile", "Latency over time: checkpoint",
        "Device stack", "Advised settings", "&lt;script&gt;alert(1)&lt;/script&gt;"}) {
    CHECK(contains(page, part));
  }
  for (const char* part : {"<script", "src=", "href=", "url(", "@import"})
    CHECK_FALSE(contains(page, part));
}

TEST_CASE("a JSON Schema validator accepts real reports and rejects a wrong one", "[untimed]") {
  if (!consumer_works({kPython, "-c", "import jsonschema"})) return;
  const SavedReports saved;
  write_file(saved / "schema.json", saved.run({"schema"}).out);
  write_file(saved / "run.json", run_on(saved.path(), {"--time", "2s"}).out);
  write_file(saved / "import.json",
             run_walprobe({"import", "-", "--format", "json"},
                          "Compare file sync methods using one 8kB write:\nfsync 9.000 ops/sec")
                 .out);
  const char* script = R"(
import json, jsonschema, sys
schema, *reports = [json.load(open(path)) for path in sys.argv[1:]]
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
for report in reports:
    validator.validate({**report, 'added_later': 1})
    report['probes']['methods']['results'][0]['latency_us']['p99'] = 'slow'
    assert not validator.is_valid(report))";
  checked_output({kPython, "-c", script, "schema.json", "run.json", "import.json",
                  source_directory() / "tests/fixtures/report-v1.json"},
                 {}, saved.path());
}

}  // namespace
}  // namespace walprobe::testing
