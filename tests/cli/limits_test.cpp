// Budgets, pauses and other ways in which a run meets its limits.
#include <csignal>
#include <nlohmann/json.hpp>

#include "os/clock.hpp"
#include "os/processes/users.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

void await_progress(const Running& running, const char* text) {
  for (int look = 0; look < 1000 && !contains(running.err_so_far(), text); ++look)
    os::system_clock().sleep_for(10ms);
}

TEST_CASE("time for which walprobe was stopped is not the disk's", "[limits]") {
  const TempDirectory ram("/dev/shm");
  Running running(walprobe_command({"run", ram.path(), "--probe", "load", "--time", "3s",
                                    "--max-size", "32MB", "--format", "json"}));
  await_progress(running, "load (2 of 2)");
  os::system_clock().sleep_for(500ms);
  running.signal(SIGSTOP);
  os::system_clock().sleep_for(2s);
  running.signal(SIGCONT);
  const Report report = report_of(running.wait());
  CHECK(report.run->paused >= 1.9s);
  CHECK(finding_of(report, "paused") != nullptr);
  for (const LoadRow& row : report.probes.load->results) CHECK(row.latency.max.value() < 1s);
}

TEST_CASE("a slow rate or a short run does not fall behind", "[limits]") {
  const TempDirectory directory;
  for (const Arguments& arguments : {Arguments{"--probe", "load", "--rate", "1", "--time", "3s"},
                                     Arguments{"--time", "100ms"}}) {
    CHECK(finding_of(report_of(run_on(directory.path(), arguments)), "cannot_keep_up") == nullptr);
  }
}

TEST_CASE("a server that cannot fit is refused before anything is measured", "[limits][untimed]") {
  const TempDirectory directory;
  const Finished run = run_on(directory.path(), {"--probe", "postgres", "--max-size", "32MB"});
  CHECK(run.status == 2);
  CHECK(contains(run.err, "raise --max-size"));
}

TEST_CASE("no options make a run write more than its dry run says", "[limits][untimed]") {
  const TempDirectory ram("/dev/shm");
  Arguments arguments =
      GENERATE(Arguments{"--probe", "methods", "--clients", "200", "--commit-bytes", "16MB"},
               Arguments{"--probe", "load", "--rate", "1000000", "--commit-bytes", "64kB"},
               Arguments{"--probe", "default,writer,insertion,checkpoint,sustained"});
  arguments.insert(arguments.end(), {"--time", "2s", "--max-size", "16MB", "--max-write", "64MB"});
  const Finished run = run_on(ram.path(), arguments);
  arguments.emplace_back("--dry-run");
  const auto plan = nlohmann::json::parse(run_on(ram.path(), arguments).out);
  const Report report = report_of(run);
  INFO(run.err);
  CHECK(report.run->bytes_written <= plan.at("most_written_bytes"));
  // On tmpfs a run that measured is `unsafe`. Only the first cannot fit even one turn.
  CHECK(run.status == (arguments[2] == "--clients" ? 3 : 1));
  CHECK(report.complete == (finding_of(report, "probe_failed") == nullptr));
}

TEST_CASE("under a short --time, capacity gives way and load keeps its share",
          "[limits][untimed]") {
  const TempDirectory directory;
  const auto seconds_under = [&](Arguments arguments) {
    arguments.emplace_back("--dry-run");
    std::map<std::string, double> seconds;
    const auto plan = nlohmann::json::parse(run_on(directory.path(), arguments).out);
    for (const auto& probe : plan.at("probes"))
      seconds[probe.at("name")] = probe.at("time_seconds");
    return seconds;
  };
  CHECK(seconds_under({}).at("capacity") == 17);
  CHECK(seconds_under({"--time", "20s"}).at("capacity") == 0);
  CHECK(seconds_under({"--time", "20s"}).at("load") == Approx(6));
  CHECK(seconds_under({"--time", "30s"}).at("capacity") == Approx(6));
  CHECK(seconds_under({"--time", "30s"}).at("reads") == Approx(2));
  CHECK(seconds_under({"--time", "30s"}).at("load") == Approx(9));
}

TEST_CASE("a second interrupt ends a run whose sync hangs", "[limits][unsanitized]") {
  const TempDirectory directory;
  Running running(walprobe_command({"run", directory.path(), "--probe", "methods"},
                                   {"env", "LD_PRELOAD=" + built_program("libfaults_shim.so"),
                                    "FAULT_CALL=fdatasync", "FAULT_KIND=hang", "FAULT_NUMBER=20"}));
  await_progress(running, "fault injected");
  running.signal(SIGINT);
  os::system_clock().sleep_for(300ms);
  running.signal(SIGINT);
  CHECK(running.wait(20s).status == 128 + SIGINT);
}

TEST_CASE("powercut write gives up on a sync that hangs", "[limits][unsanitized]") {
  const TempDirectory directory;
  Running running(walprobe_command(
      {"powercut", "write", directory.path(), "--max-size", "16MB", "--stall-timeout", "1s"},
      {"env", "LD_PRELOAD=" + built_program("libfaults_shim.so"), "FAULT_CALL=fdatasync",
       "FAULT_KIND=hang", "FAULT_NUMBER=20"}));
  const Finished run = running.wait(30s);
  CHECK(run.status == 3);
  CHECK(contains(run.err, "--stall-timeout"));
}

TEST_CASE("input without an end is refused", "[limits][untimed]") {
  const TempDirectory directory;
  const Finished acks =
      run_walprobe({"powercut", "verify", directory.path(), "--acks", "/dev/zero"});
  CHECK(acks.status == 2);
  CHECK(contains(acks.err, "more than 16 MiB"));
  const Finished paste = run_walprobe({"import", "/dev/zero"});
  CHECK(paste.status == 2);
  CHECK(contains(paste.err, "larger than"));
}

TEST_CASE("of two runs that start together, one runs", "[limits]") {
  const TempDirectory directory;
  const Arguments command = walprobe_command({"run", directory.path(), "--probe", "alignment"});
  for (int trial = 0; trial < 20; ++trial) {
    Running one(command);
    Running other(command);
    CHECK(std::min(one.wait().status, other.wait().status) == 0);
  }
}

TEST_CASE("a umask that denies everything does not stop a run or its cleanup",
          "[limits][untimed]") {
  const TempDirectory directory;
  // Root could use and remove anything, so it runs without the rights that let it.
  Arguments prefix{"sh", "-c", R"(umask 777; exec "$@")", "sh"};
  if (os::is_root())
    prefix.insert(prefix.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  CHECK(run_on(directory.path(), {"--probe", "alignment"}, prefix).status == 0);
  CHECK(directory.empty());
}

}  // namespace

}  // namespace walprobe::testing
