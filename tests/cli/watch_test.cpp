#include <csignal>
#include <thread>

#include "os/files/user_files.hpp"
#include "reports/json/report_json.hpp"
#include "tests/cli/saved_reports.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

void wait_for_file(const Path& path) {
  for (int tries = 0; tries < 2000 && !std::filesystem::exists(path); ++tries)
    std::this_thread::sleep_for(10ms);
}

TEST_CASE("a watch keeps its files current, tells of a pause, and ends well at Ctrl-C", "[watch]") {
  const TempDirectory disk;
  const SavedReports saved;
  Running watch(walprobe_command({"watch", disk.path(), "--format", "json", "-o",
                                  saved / "now.json", "-o", saved / "now.prom"}));
  wait_for_file(saved / "now.prom");
  CHECK(saved.run({"render", "now.json", "--format", "csv"}).status == 0);
  watch.signal(SIGSTOP);
  std::this_thread::sleep_for(700ms);
  watch.signal(SIGCONT);
  for (int tries = 0; tries < 500 && !contains(watch.err_so_far(), "stall of"); ++tries)
    std::this_thread::sleep_for(10ms);
  CHECK(watch.out_so_far().empty());
  watch.signal(SIGINT);
  const Finished finished = watch.wait();
  const Report report = report_of(finished);
  CHECK((finished.status == 0 && report.complete && disk.empty()));
  CHECK(std::ranges::count(report.probes.watch.value().stalls, StallCause::paused,
                           &WatchedStall::cause) >= 1);
  CHECK(saved.run({"check", "now.json", "--max-stall", "1min"}).status == 0);
  CHECK(saved.run({"compare", "now.json", "now.json"}).status == 0);
  CHECK(saved.run({"summarize", "now.json"}).status == 0);
  if (consumer_works({"promtool", "--version"}))
    checked_output({"promtool", "check", "metrics"}, read_file(saved / "now.prom"));
}

TEST_CASE("a watch goes on while nobody reads its output", "[watch]") {
  const TempDirectory disk;
  const TempDirectory saved;
  // The pipe is full before the watch begins, and is never read.
  Running watch(walprobe_command(
      {"watch", disk.path(), "--time", "2s", "-o", saved / "now.json"},
      {"bash", "-c",
       R"(mkfifo "$0" && exec 3<>"$0" && head -c 65536 /dev/zero >&3 && exec "$@" >&3 2>&3)",
       saved / "pipe"}));
  std::this_thread::sleep_for(400ms);
  watch.signal(SIGSTOP);  // A stall, to be told of.
  std::this_thread::sleep_for(500ms);
  watch.signal(SIGCONT);
  for (int tries = 0;
       tries < 1000 &&
       !contains(os::read_if_readable(saved / "now.json").value_or(""), R"("complete": true)");
       ++tries)
    std::this_thread::sleep_for(10ms);
  const Report report = read_report(read_file(saved / "now.json"), "now.json");
  CHECK(report.complete);
  CHECK(report.probes.watch.value().stall_count() >= 1);
}

TEST_CASE("a watch refuses the limits that only a run can measure", "[watch][untimed]") {
  const TempDirectory disk;
  const Finished refused = run_walprobe({"watch", disk.path(), "--min-capacity", "5"});
  CHECK((refused.status == 2 && contains(refused.err, "--max-stall")));
  const Finished by_file =
      run_walprobe({"watch", disk.path(), "--policy", "-"}, R"({"min_capacity": 5})");
  CHECK((by_file.status == 2 && contains(by_file.err, "max_stall")));
}

TEST_CASE("the alerts fire for the disk's stalls and for a missing watch, and not for the CPU",
          "[watch][untimed]") {
  if (!consumer_works({"promtool", "--version"})) return;
  const TempDirectory directory;
  std::filesystem::copy(source_directory() / "docs/examples/walprobe-alerts.yml", directory.path());
  write_file(directory / "test.yml", R"(rule_files: [walprobe-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'walprobe_watch_stalls{cause="cpu"}', values: 0+1x30}
      - {series: 'walprobe_watch_stalls{cause="paused"}', values: 0+1x30}
      - {series: 'walprobe_watch_stalls{cause="device"}', values: 0+0x20 1+0x9}
      - {series: walprobe_watch_updated_timestamp_seconds, values: 0+60x30}
    promql_expr_test:
      - {eval_time: 15m, expr: count(ALERTS), exp_samples: []}
      - {eval_time: 25m, expr: 'count(ALERTS{alertname="WalDiskStalled"})', exp_samples: [{value: 1}]}
      - {eval_time: 55m, expr: 'count(ALERTS{alertname="WalDiskWatchMissing"})', exp_samples: [{value: 1}]}
)");
  checked_output({"promtool", "test", "rules", directory / "test.yml"});
}

TEST_CASE("a directory that vanishes ends a watch, and loses nothing", "[watch]") {
  const TempDirectory parent;
  std::filesystem::create_directory(parent / "watched");
  Running watch(walprobe_command(
      {"watch", parent / "watched", "--format", "json", "-o", parent / "now.json"}));
  wait_for_file(parent / "now.json");
  std::filesystem::remove_all(parent / "watched");
  const Finished finished = watch.wait(30s);
  CHECK(finished.status == 3);
  CHECK(contains(finished.err, "the directory was removed"));
  CHECK(report_of(finished).probes.watch.value().latency.count > 0U);
}

TEST_CASE("a passive watch says when there are no counters to read", "[watch][untimed]") {
  const Finished finished = run_walprobe({"watch", "/dev/shm", "--passive"});
  CHECK(finished.status == 3);
  CHECK(contains(finished.err, "leave out --passive"));
}

TEST_CASE("a live server on the same disk is told of, and the run goes on", "[watch]") {
  const TempDirectory home;
  const TempDirectory beside;
  const os::PosixDirectory parent(home.path());
  postgres::Cluster cluster(test_cluster_plan(home.path()), parent, parent);
  const Finished run = run_on(beside.path(), {"--probe", "alignment"});
  CHECK(run.status == 0);
  CHECK(contains(run.err, "walprobe watch"));
  CHECK(contains(finding_of(report_of(run), "live_server")->message, home.path().string()));
  CHECK(contains(run_walprobe({"run", beside.path(), "--dry-run"}).out, "live_server"));
  CHECK(finding_of(report_of(run_on(TempDirectory("/dev/shm").path(), {"--probe", "alignment"})),
                   "live_server") == nullptr);
  CHECK(run_walprobe({"watch", cluster.data_directory().path(), "--time", "1s"}).status == 2);
}

TEST_CASE("the example unit and alert rules pass their own tools", "[watch][untimed][thorough]") {
  if (!consumer_works({"promtool", "--version"}) ||
      !consumer_works({"systemd-analyze", "--version"}))
    return;
  const Path examples = source_directory() / "docs/examples";
  checked_output({"promtool", "check", "rules", examples / "walprobe-alerts.yml"});
  const TempDirectory directory;
  write_file(directory / "walprobe-watch.service",
             replaced(read_file(examples / "walprobe-watch.service"), "/usr/bin/walprobe",
                      built_program()));
  const Finished verified =
      run_program({"systemd-analyze", "verify", directory / "walprobe-watch.service"});
  CHECK(verified.status == 0);
  CHECK_FALSE(contains(verified.err, "walprobe-watch"));
}

}  // namespace

}  // namespace walprobe::testing
