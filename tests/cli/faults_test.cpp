// Failing calls, signals and tight limits.

#include <csignal>
#include <set>

#include "base/random.hpp"
#include "os/clock.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

Arguments with_fault(const std::string& call, const std::string& kind, std::uint64_t number = 1) {
  return {"env", "LD_PRELOAD=" + built_program("libfaults_shim.so"), "FAULT_CALL=" + call,
          "FAULT_KIND=" + kind, "FAULT_NUMBER=" + std::to_string(number)};
}

Arguments brief(const std::string& probes) {
  // On a busy machine `rotation` cannot rule out a platter at a glance, and then needs its full
  // log.
  const char* space = probes == "rotation" ? "20MB" : "8MB";
  return {"--probe", probes, "--time", "150ms", "--max-size", space, "--clients", "2"};
}

void check_next_run_clears(const TempDirectory& directory) {
  if (directory.empty()) return;
  CHECK(run_on(directory.path(), brief("alignment")).status == 0);
  CHECK(directory.empty());
}

// False if the probe never made that call.
bool check_fault(const std::string& probe, const std::string& call, const std::string& kind,
                 std::uint64_t number) {
  CAPTURE(probe, call, kind, number);
  const TempDirectory directory;
  const Finished run = run_on(directory.path(), brief(probe), with_fault(call, kind, number));
  CAPTURE(run.err);
  const Report report = report_of(run);
  const bool injected = contains(run.err, "fault injected");
  if (!injected || kind == "short" || kind == std::to_string(EINTR)) {
    CHECK(run.status == 0);
    CHECK(report.complete);
    CHECK(directory.empty());
    return injected;
  }
  CHECK(run.status == 3);
  CHECK(!report.complete);
  CHECK(!report.recommendation.wal_sync_method);
  CHECK(report.recommendation.settings.empty());
  const Finding* failure = finding_of(report, "run_failed");
  REQUIRE(failure != nullptr);
  CHECK(failure->severity == Severity::critical);
  CHECK(contains(failure->message, directory.path().string()));
  CHECK(contains(run.err, error_text(std::stoi(kind))));
  check_next_run_clears(directory);
  return true;
}

TEST_CASE("a failed call ends the run with an honest report, and a retryable one does not",
          "[faults][unsanitized][untimed]") {
  const std::vector<std::string> probes{"alignment", "cache",   "methods",   "sizes",
                                        "load",      "writer",  "insertion", "checkpoint",
                                        "sustained", "rotation"};
  const std::vector<std::string> calls{"pwrite",    "pwritev",         "pread",    "fsync",
                                       "fdatasync", "sync_file_range", "open",     "rename",
                                       "unlink",    "mkdir",           "io_submit"};
  Random random(1);
  std::set<std::string> injected;
  for (const std::string& call : calls) {
    std::vector kinds{std::to_string(EIO), std::to_string(ENOSPC), std::to_string(EINTR)};
    if (call.starts_with("pwrite")) kinds.emplace_back("short");
    for (const std::string& kind : kinds) {
      // `load` makes every call. The whole table takes minutes, so by default others are sampled.
      const std::string& sampled = probes[random.below(probes.size())];
      for (const std::string& probe : probes) {
        const bool always = probe == "load" && kind == kinds.front();
        if (!always && probe != sampled && !thorough()) continue;
        if (check_fault(probe, call, kind, always ? 1 : 1 + random.below(3))) injected.insert(call);
      }
    }
  }
  CHECK(injected.size() == calls.size());
}

TEST_CASE("a failure after the methods were compared still leaves no recommendation",
          "[faults][unsanitized]") {
  CHECK(check_fault("methods,load", "io_submit", std::to_string(EIO), 1));
}

TEST_CASE("data that does not read back fails the run", "[faults][unsanitized]") {
  for (const char* probe : {"methods", "sizes", "load"}) {
    const TempDirectory directory;
    const Finished run = run_on(directory.path(), brief(probe), with_fault("pread", "corrupt"));
    CAPTURE(probe);
    CHECK(run.status == 3);
    CHECK(contains(run.err, "did not read back"));
  }
}

TEST_CASE("a sync that hangs is reported while it hangs, and the stall timeout ends the run",
          "[faults][unsanitized]") {
  const TempDirectory directory;
  Running running(
      walprobe_command({"run", directory.path(), "--probe", "alignment,methods", "--time", "2s",
                        "--stall-timeout", "1s", "-q", "--format", "json"},
                       with_fault("fdatasync", "hang", 20)));
  const Finished run = running.wait(30s);
  CHECK(run.status == 3);
  CHECK(run.err.find("has been blocked") < run.err.rfind("has been blocked"));
  CHECK(contains(run.err, "fdatasync on " + directory.path().string()));
  const Report report = report_of(run);
  CHECK(!report.complete);
  CHECK(report.probes.alignment->outcome.ok());
  CHECK(report.probes.methods->outcome.status == Status::failed);
  check_next_run_clears(directory);
}

void check_signal_at(int signal, Nanos moment) {
  CAPTURE(signal, moment.count());
  const TempDirectory directory;
  const TempDirectory outputs;
  const std::string output = outputs / "report.json";
  write_file(output, "old");
  Running running(walprobe_command(
      {"run", directory.path(), "--time", "60s", "--max-size", "16MB", "-q", "--output", output}));
  os::system_clock().sleep_for(moment);
  running.signal(signal);
  const Finished run = running.wait(30s);
  CHECK(run.status == 128 + signal);
  if (signal != SIGKILL) CHECK(directory.empty());
  const std::string saved = read_file(output);
  if (saved != "old") CHECK(run_walprobe({"render", output}).status == 0);
  check_next_run_clears(directory);
}

TEST_CASE("a signal at any moment leaves no half-written output and no lasting leftover",
          "[faults][untimed]") {
  Random random(2);
  for (int trial = 0; trial < (thorough() ? 100 : 5); ++trial) {
    for (const int signal : {SIGINT, SIGKILL})
      check_signal_at(signal, to_nanos(random.fraction() * 2s));
  }
}

TEST_CASE("an interrupted run cleans up at once and gives its partial report", "[faults]") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const TempDirectory directory;
    Running running(walprobe_command(
        {"run", directory.path(), "--probe", "alignment,methods,load", "--format", "json"}));
    for (int look = 0; look < 1000 && !contains(running.err_so_far(), "methods (3 of 4)"); ++look)
      os::system_clock().sleep_for(10ms);
    running.signal(signal);
    const Finished run = running.wait(4s);
    CHECK(run.status == 128 + signal);
    CHECK(!run.signalled);
    CHECK(directory.empty());
    const Report report = report_of(run);
    CHECK(!report.complete);
    CHECK(report.probes.alignment->outcome.ok());
    CHECK(report.probes.load->outcome.status == Status::skipped);
    CHECK(!report.recommendation.wal_sync_method);
  }
}

Finished run_limited(const TempDirectory& directory, const Arguments& limit) {
  return run_on(directory.path(), {"--time", "1s"}, limit);
}

TEST_CASE("a run fits in 32 open files, 512 MiB of memory, and one core",
          "[faults][unsanitized][untimed]") {
  for (const Arguments& limit :
       {Arguments{"prlimit", "--nofile=32"}, Arguments{"prlimit", "--as=536870912"},
        Arguments{"sh", "-c", R"sh(exec taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$@")sh",
                  "sh"}}) {
    const TempDirectory directory;
    const Finished run = run_limited(directory, limit);
    CAPTURE(limit, run.err);
    CHECK(run.status == 0);
    CHECK(directory.empty());
  }
}

TEST_CASE("limits too tight to run under are errors and not crashes", "[faults][unsanitized]") {
  for (const auto& [limit, cause] :
       {std::pair{"--fsize=500000", "ulimit -f"}, std::pair{"--nofile=9", "ulimit -n"},
        std::pair{"--as=50000000", "-v)"}}) {
    const TempDirectory directory;
    const Finished run = run_limited(directory, {"prlimit", limit});
    CHECK(run.status == 3);
    CHECK(contains(run.err, cause));
    CHECK_FALSE(contains(run.out, "drive's health"));
    check_next_run_clears(directory);
  }
}

TEST_CASE("a closed standard output loses neither the saved report nor the cleanup",
          "[faults][untimed]") {
  const TempDirectory directory;
  const TempDirectory outputs;
  const Finished run = run_program(
      walprobe_command({"run", directory.path(), "--probe", "methods", "--time", "500ms",
                        "--output", outputs / "r.json"},
                       {"bash", "-c", R"("$@" | true; exit "${PIPESTATUS[0]}")", "bash"}));
  CHECK(run.status == 3);
  CHECK(contains(run.err, "Broken pipe"));
  CHECK(run_walprobe({"render", outputs / "r.json"}).status == 0);
  CHECK(directory.empty());
}

TEST_CASE("a locale with decimal commas changes neither what is read nor what is written",
          "[faults][untimed]") {
  const TempDirectory locales;
  REQUIRE(run_program({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", locales / "de_DE"}).status ==
          0);
  const Arguments german{"env", "LOCPATH=" + locales.path().string(), "LC_ALL=de_DE"};
  REQUIRE(run_program({german[0], german[1], german[2], "locale", "decimal_point"}).out == ",\n");
  const TempDirectory directory;
  const Report report =
      report_of(run_on(directory.path(), {"--probe", "methods", "--time", "0.25s"}, german));
  CHECK(report.run->options.time == 250ms);
}

}  // namespace
}  // namespace walprobe::testing
