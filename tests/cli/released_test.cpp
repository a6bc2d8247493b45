// What scripts may rely on. tests/fixtures/released*.txt list it, a fact to a line, as each release
// added it. No line may ever be taken away.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "os/clock.hpp"
#include "reports/model/findings.hpp"
#include "tests/cli/help.hpp"

namespace walprobe::testing {
namespace {

std::string fixture(const std::string& name) {
  return source_directory() / "tests/fixtures" / name;
}

void add_flags(Words& facts) {
  for (const auto& [command, offered] : all_help()) {
    for (const std::string& word : offered)
      facts.insert(join(words("walprobe " + join(command, " ") + " " + word), " "));
  }
}

void add_keys(const nlohmann::json& value, const std::string& path, Words& facts) {
  if (!value.is_structured()) return;
  for (const auto& [key, inner] : value.items()) {
    std::string inner_path = path;
    inner_path.append(value.is_array() ? "[]" : ".").append(value.is_array() ? "" : key);
    if (value.is_object()) facts.insert(inner_path);
    add_keys(inner, inner_path, facts);
  }
}

// The schema has every key that a report may have, with its type and its values.
void add_schema(const nlohmann::json& node, const std::string& path, Words& facts) {
  if (node.contains("$ref")) facts.insert(path + " is " + node["$ref"].get<std::string>());
  if (node.contains("type")) facts.insert(path + " is " + node["type"].dump());
  for (const auto& value : node.value("enum", nlohmann::json::array()))
    facts.insert(path + " may be " + value.dump());
  for (const auto& choice : node.value("anyOf", nlohmann::json::array()))
    add_schema(choice, path, facts);
  if (node.contains("items")) add_schema(node["items"], path + "[]", facts);
  for (const char* group : {"properties", "$defs"}) {
    if (!node.contains(group)) continue;
    for (const auto& [key, inner] : node[group].items())
      add_schema(inner, join(std::array{path, key}, "."), facts);
  }
}

void add_output(const std::string& title, const std::string& format, const std::string& out,
                Words& facts) {
  if (format == "json") add_keys(nlohmann::json::parse(out), "key " + title, facts);
  if (format == "csv") {
    // With its position, since `cut` and `awk` go by that.
    for (std::size_t at = 0; const auto column : split(trim(split(out, '\n').front()), ','))
      facts.insert(fmt::format("column {} {} {}", title, ++at, column));
  }
  if (format != "prometheus") return;
  for (const std::string_view line : split(out, '\n')) {
    if (line.starts_with("walprobe_")) facts.insert(fmt::format("metric {} {}", title, line));
  }
}

void add_outputs(const std::string& title, const Arguments& command, const Arguments& formats,
                 Words& facts) {
  for (const std::string& format : formats) {
    Arguments asking = command;
    asking.insert(asking.end(), {"--format", format});
    const Finished finished = run_walprobe(asking);
    if (finished.out.empty()) continue;
    facts.insert(fmt::format("format {} {}", title, format));
    // The schema covers a report's keys.
    if (title != "render" || format != "json") add_output(title, format, finished.out, facts);
  }
}

void add_workload_outputs(const Arguments& formats, const TempDirectory& directory, Words& facts) {
  const std::string report = fixture("report-v1-workload.json");
  const std::string watch = fixture("report-v1-watch.json");
  add_schema(nlohmann::json::parse(run_walprobe({"schema", "--kind", "workload"}).out),
             "schema workload", facts);
  add_outputs("render-workload", {"render", report}, formats, facts);
  add_outputs("check-workload", {"check", report, "--min-headroom", "2", "--min-capacity", "100"},
              formats, facts);
  add_outputs("compare-workload", {"compare", report, report}, formats, facts);
  add_outputs("summarize-workload", {"summarize", report}, formats, facts);
  add_outputs("render-watch", {"render", watch}, formats, facts);
  add_outputs("check-watch", {"check", watch, "--max-stall", "1s"}, formats, facts);
  add_outputs("capture",
              {"capture", "--rate", "100", "--log",
               source_directory() / "tests/fuzz/seeds/server_log/plain.txt"},
              formats, facts);
  add_outputs("plan-workload",
              {"run", directory.path(), "--dry-run", "--workload", fixture("workload-v1.json")},
              {"json"}, facts);
}

void add_size_and_diagnosis_outputs(const Arguments& formats, Words& facts) {
  for (const std::string kind : {"size", "diagnosis"})
    add_schema(nlohmann::json::parse(run_walprobe({"schema", "--kind", kind}).out),
               "schema " + kind, facts);
  const std::string report = fixture("report-v1-recovery.json");
  add_outputs("size", {"size", fixture("workload-v1-played.json")}, formats, facts);
  add_outputs("diagnose", {"diagnose", "--log", fixture("crash.log")}, formats, facts);
  add_outputs("render-recovery", {"render", report}, formats, facts);
  add_outputs("check-recovery", {"check", report, "--max-recovery", "1min"}, formats, facts);
  add_outputs("compare-recovery", {"compare", report, report}, formats, facts);
  add_outputs("summarize-recovery", {"summarize", report}, formats, facts);
}

// The names that -c takes are listed only when it refuses one.
void add_settings(const Path& directory, Words& facts) {
  constexpr std::string_view kBeforeList = "use one of ";
  const std::string refusal = run_walprobe({"run", directory, "-c", "no_such_name_at_all=1"}).err;
  const std::string_view list =
      std::string_view(refusal).substr(refusal.find(kBeforeList) + kBeforeList.size());
  for (const std::string_view name : split(list, ','))
    facts.insert(fmt::format("setting {}", trim(name)));
}

Words facts_today() {
  const TempDirectory directory;
  std::filesystem::copy(fixture("powercut-v1"), directory.path(),
                        std::filesystem::copy_options::recursive);
  const std::string report = fixture("report-v1.json");
  auto other = nlohmann::json::parse(read_file(report));
  other["host"]["kernel"] = "another";
  other["complete"] = false;
  write_file(directory / "other.json", other.dump());

  const Arguments all{"text",       "json", "markdown", "html",    "csv", "junit",
                      "prometheus", "conf", "sql",      "patroni", "cnpg"};
  Words facts;
  add_flags(facts);
  add_schema(nlohmann::json::parse(run_walprobe({"schema"}).out), "schema report", facts);
  add_outputs("render", {"render", report}, all, facts);
  add_outputs("check", {"check", report}, all, facts);
  add_outputs("compare", {"compare", report, directory / "other.json"}, all, facts);
  add_outputs("summarize", {"summarize", report}, all, facts);
  add_outputs("summarize-unread", {"summarize", report, directory / "acks.log"}, {"json"}, facts);
  add_outputs("probes", {"probes"}, all, facts);
  add_outputs("plan", {"run", directory.path(), "--dry-run"}, {"text", "json"}, facts);
  add_outputs("powercut",
              {"powercut", "verify", directory.path(), "--acks", directory / "acks.log"}, all,
              facts);
  add_workload_outputs(all, directory, facts);
  add_size_and_diagnosis_outputs(all, facts);
  add_settings(directory.path(), facts);
  for (const FindingKind& kind : kFindingKinds) facts.insert(fmt::format("finding {}", kind.code));
  for (const auto& probe : nlohmann::json::parse(run_walprobe({"probes", "--format", "json"}).out)
                               .value("probes", nlohmann::json::array())) {
    facts.insert(fmt::format("probe {} default={}", probe["name"].dump(), probe["default"].dump()));
  }
  return facts;
}

TEST_CASE("every released command, flag, key, metric and column is still there",
          "[released][untimed]") {
  const Words today = facts_today();
  // After a release, the lines of this file that no list has yet make the next list.
  if (const char* path = std::getenv("WALPROBE_WRITE_FACTS"))
    write_file(path, join(today, "\n") + "\n");
  std::string released;
  for (const std::string commit : {"5583c5d", "3fd68b5", "3c4265a"})
    released += read_file(fixture("released-" + commit + ".txt"));
  std::vector<std::string_view> lost = split(trim(released), '\n');
  REQUIRE(lost.size() > 1000);
  std::erase_if(lost, [&](std::string_view fact) { return today.contains(std::string(fact)); });
  INFO(join(lost, "\n"));
  CHECK(lost.empty());
}

TEST_CASE("every released exit code keeps its meaning, on the stored files",
          "[released][untimed]") {
  const TempDirectory directory;
  const TempDirectory ram("/dev/shm");
  std::filesystem::copy(fixture("powercut-v1"), directory.path(),
                        std::filesystem::copy_options::recursive);
  const std::string report = fixture("report-v1.json");
  const std::string acks = directory / "acks.log";
  const std::vector<std::pair<int, Arguments>> cases{
      {0, {"--version"}},
      {0, {"run", directory.path(), "--probe", "alignment"}},
      {0, {"render", report}},
      {0, {"check", report, "--min-commits", "50"}},
      {1, {"check", report, "--policy", fixture("policy-v1.json")}},
      {0, {"compare", report, report}},
      {0, {"summarize", report}},
      {0, {"import", source_directory() / "tests/fuzz/seeds/transcript/spinning.txt"}},
      {0, {"powercut", "verify", directory.path(), "--acks", acks, "--device-cut"}},
      // No long step confirmed that capacity. The changelog has the upgrade step.
      {1, {"check", fixture("report-v1-workload.json"), "--min-headroom", "1.2"}},
      {0, {"watch", directory.path(), "--time", "1s"}},
      {0, {"size", fixture("workload-v1-played.json")}},
      {0, {"diagnose", "--log", fixture("crash.log")}},
      {0, {"check", fixture("report-v1-recovery.json"), "--max-recovery", "1min"}},
      {1, {"check", fixture("report-v1-recovery.json"), "--max-recovery", "1s"}},
      {1, {"size", fixture("workload-v1-played.json"), "--sync-time", "50ms"}},
      {2, {"size", report}},
      {2, {"diagnose", "--log", acks}},
      {1, {"check", fixture("report-v1-workload.json"), "--min-headroom", "100"}},
      {1, {"check", fixture("report-v1-watch.json"), "--max-stall", "100ms"}},
      {2, {"capture", "--log", acks}},
      {2, {"run", directory.path(), "--workload", report}},
      {3, {"capture", "--dbname", "host=" + ram.path().string()}},
      {1, {"run", ram.path(), "--probe", "alignment"}},
      {1, {"check", report, "--min-commits", "1000000"}},
      {1, {"check", report, "--powercut", fixture("powercut-result-v1.json")}},
      {1, {"summarize", report, "--max-p99", "1us"}},
      {1, {"powercut", "verify", ram.path(), "--acks", acks}},
      {1, {"pg_test_fsync", "-s", "0"}},
      {2, {"run", directory / "missing"}},
      {2, {"run", directory.path(), "--no-such-flag"}},
      {2, {"render", acks}},
      {2, {"summarize", report, acks}},
      {3, {"run", directory.path(), "--postgres", "--pg-bindir", ram.path()}},
  };
  for (const auto& [status, arguments] : cases) {
    const Finished finished = run_walprobe(arguments);
    INFO(join(arguments, " ") << "\n" << finished.err);
    CHECK(finished.status == status);
  }
  Running running(walprobe_command({"run", directory.path()}));
  for (int look = 0; look < 1000 && running.err_so_far().empty(); ++look)
    os::system_clock().sleep_for(10ms);
  running.signal(SIGTERM);
  CHECK(running.wait().status == 128 + SIGTERM);
}

}  // namespace
}  // namespace walprobe::testing
