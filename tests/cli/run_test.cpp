// `walprobe run`: its answer, and the promise to do no harm.
#include <unistd.h>

#include <csignal>

#include "os/clock.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

namespace fs = std::filesystem;

Arguments quickly() { return {"--probe", "alignment", "--time", "200ms"}; }

Finished run_unprivileged(const TempDirectory& home, const Arguments& arguments) {
  Arguments command = as_ordinary_user({public_copy_of_walprobe(home)});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command);
}

void check_refused(const Finished& run, const std::string& cause) {
  CAPTURE(run.err);
  CHECK(run.status == 2);
  CHECK(run.out.empty());
  CHECK(contains(run.err, cause));
  // Any server on this machine, another test's too, rightly adds a warning of its own.
  const int warnings = contains(run.err, "`walprobe watch DIR`") ? 1 : 0;
  CHECK(std::ranges::count(run.err, '\n') == 1 + warnings);
}

void wait_for_scratch(const TempDirectory& directory) {
  const auto working = [&] {
    return !directory.empty() &&
           fs::exists(fs::directory_iterator(directory.path())->path() / "wal");
  };
  for (int look = 0; look < 1000 && !working(); ++look) os::system_clock().sleep_for(10ms);
}

TEST_CASE("an ordinary user gets all five probes, and nothing is left behind", "[run][untimed]") {
  const TempDirectory home;
  const TempDirectory directory;
  fs::permissions(directory.path(), fs::perms::all);
  const Finished run =
      run_unprivileged(home, {"run", directory.path(), "--time", "3s", "--format", "json"});
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  CHECK(directory.empty());
  CHECK(!contains(run.err, "\x1b"));
  const Report report = report_of(run);
  CHECK(report.complete);
  CHECK(if_ok(report.probes.sizes) != nullptr);
  CHECK(if_ok(report.probes.alignment) != nullptr);
  CHECK(if_ok(report.probes.cache) != nullptr);
  REQUIRE(if_ok(report.probes.methods) != nullptr);
  CHECK(report.probes.methods->results.size() == 12);
  REQUIRE(if_ok(report.probes.load) != nullptr);
  CHECK(report.probes.load->read_back->commits > 0);
  CHECK(report.probes.load->results.at(1).checkpoint->pages_written > 0);
  CHECK(report.probes.load->results.at(1).full_page_images > 0U);
  CHECK(report.recommendation.settings.at(0).name == "wal_sync_method");
  CHECK(finding_of(report, "too_few_samples") != nullptr);
}

TEST_CASE("the probes on request run in little space, with a data directory and direct I/O",
          "[run][untimed]") {
  const TempDirectory directory;
  const TempDirectory data;
  const Finished run =
      run_on(directory.path(),
             {"--probe", "methods,writer,insertion,checkpoint,sustained", "--time", "5s",
              "--max-size", "16MB", "--data-dir", data.path(), "-c", "debug_io_direct=wal", "-c",
              "wal_buffers=32kB", "--schedule", "chunk_size=64MB"});
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  const Report report = report_of(run);
  CHECK(report.probes.methods->results.front().direct);
  CHECK(report.probes.methods->segment_bytes < 16 * kMiB);
  CHECK(report.probes.writer->results.size() == 27);
  CHECK(report.probes.checkpoint->results.size() == 7);
  CHECK(report.probes.insertion->read_back->commits > 0);
  CHECK(report.probes.sustained->capacity.per_second > 0.0);
  CHECK(report.data_target->path == data.path());
  CHECK(directory.empty());
  CHECK(data.empty());
  for (const char* format : {"text", "html", "markdown"}) {
    CHECK(contains(run_walprobe({"render", "-", "--format", format}, run.out).out, "Capacity"));
  }
}

TEST_CASE("with the sync calls slowed, open_datasync is recommended", "[run][unsanitized]") {
  const TempDirectory directory;
  const Report report =
      report_of(run_on(directory.path(), {"--probe", "methods", "--time", "8s"},
                       {"strace", "-f", "-o", "/dev/null", "--seccomp-bpf", "-e",
                        "trace=fdatasync,fsync", "-e", "inject=fdatasync,fsync:delay_enter=5000"}));
  CHECK(report.recommendation.wal_sync_method == SyncMethod::open_datasync);
  CHECK(report.recommendation.confidence == Confidence::clear);
}

TEST_CASE("bad targets and options get one line and exit 2, before anything is written",
          "[run][untimed]") {
  const TempDirectory directory;
  const TempDirectory other;
  write_file(other / "file", "precious");
  check_refused(run_on(other / "missing", {}), "does not exist");
  check_refused(run_on(other / "file", {}), "not a directory");
  check_refused(run_walprobe({"run"}), "DIR");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"--data-dir", other / "missing"}, "does not exist"},
      {{"--output", other / "missing/report.json"}, "missing"},
      {{"--time", "soon"}, "--time"},
      {{"--time", "0"}, "--time"},
      {{"--tiem", "5s"}, "did you mean '--time'"},
      {{"--probe", "metods"}, "did you mean 'methods'"},
      {{"--clients", "1,,8"}, "--clients"},
      {{"--clients", "0"}, "--clients"},
      {{"--rate", "nan"}, "--rate"},
      {{"--max-size", "1MB"}, "at least 8 MiB"},
      {{"--commit-bytes", "-5"}, "--commit-bytes"},
      {{"-c", "wal_buffers=16mb"}, "case matters"},
      {{"-c", "wal_bufers=16MB"}, "did you mean 'wal_buffers'"},
      {{"--schedule", "spread_share=2"}, "from 0 to 1"},
  };
  for (const auto& [arguments, cause] : cases)
    check_refused(run_on(directory.path(), arguments), cause);
  fs::permissions(directory.path(), static_cast<fs::perms>(0555));
  check_refused(run_unprivileged(other, {"run", directory.path()}), "no permission");
  CHECK(directory.empty());
  CHECK(read_file(other / "file") == "precious");
}

TEST_CASE("a dry run states its limits and writes nothing", "[run][untimed]") {
  const TempDirectory directory;
  const auto untouched = fs::last_write_time(directory.path());
  const Finished run =
      run_walprobe({"run", directory.path(), "--dry-run", "--time", "2min", "--max-size", "64m"});
  CHECK(run.status == 0);
  CHECK(contains(run.out, "64 MiB"));
  CHECK(contains(run_on(directory.path(), {"--dry-run"}).out, R"("time_seconds": 45)"));
  CHECK((fs::last_write_time(directory.path()) == untouched));
}

TEST_CASE("a second run is refused while the first lives, and sweeps up once it is killed",
          "[run][untimed]") {
  const TempDirectory directory;
  Running first(
      walprobe_command({"run", directory.path(), "--probe", "methods", "--time", "10min"}));
  wait_for_scratch(directory);
  check_refused(run_on(directory.path(), quickly()), "another walprobe run");
  first.signal(SIGKILL);
  first.wait();
  REQUIRE(!directory.empty());
  CHECK(run_on(directory.path(), quickly()).status == 0);
  CHECK(directory.empty());
}

TEST_CASE("the sweep follows no link and takes nothing that is not provably its own",
          "[run][untimed]") {
  const TempDirectory directory;
  const TempDirectory elsewhere;
  write_file(elsewhere / "precious", "data");
  const std::string linked = "walprobe-scratch-0000000000000001";
  const std::string unmarked = "walprobe-scratch-0000000000000002";
  const std::string own = "walprobe-scratch-0000000000000003";
  fs::create_directory_symlink(elsewhere.path(), directory / linked);
  write_file(elsewhere / (linked + ".owner"), "");
  fs::create_directory(directory / unmarked);
  write_file(directory / (unmarked + "/notes"), "mine");
  fs::create_directory(directory / own);
  write_file(directory / (own + "/" + own + ".owner"), "");
  fs::create_directory_symlink(elsewhere.path(), directory / (own + "/wal"));

  CHECK(run_on(directory.path(), quickly()).status == 0);
  CHECK(read_file(elsewhere / "precious") == "data");
  CHECK(read_file(directory / (unmarked + "/notes")) == "mine");
  CHECK(fs::is_symlink(directory / linked));
  CHECK(!fs::exists(directory / own));
}

TEST_CASE("a running cluster's directories are refused unless allowed", "[run][untimed]") {
  const TempDirectory data;
  const TempDirectory wal;
  write_file(data / "PG_VERSION", "15\n");
  fs::create_directory(data / "base");
  fs::create_directory_symlink(wal.path(), data / "pg_wal");
  fs::create_symlink("/bin/sleep", data / "postgres");
  {
    const Running server({data / "postgres", "60"}, "", data.path());
    write_file(data / "postmaster.pid", std::to_string(server.id()) + "\n");
    check_refused(run_on(data / "base", quickly()), "--allow-live");
    check_refused(run_on(wal.path(), quickly()), "--allow-live");
    CHECK(run_on(wal.path(), {"--probe", "alignment", "--allow-live"}).status == 0);
  }
  CHECK(run_on(data / "base", quickly()).status == 0);
}

TEST_CASE("on a terminal there is a progress bar, and colour unless NO_COLOR is set",
          "[run][untimed]") {
  const TempDirectory directory;
  const auto on_terminal = [&](const std::string& no_color) {
    return run_program({"env", "TERM=xterm", "NO_COLOR=" + no_color, "BINARY=" + built_program(),
                        "TARGET=" + directory.path().string(), "script", "-qec",
                        R"("$BINARY" run "$TARGET" --probe methods --time 600ms)", "/dev/null"})
        .out;
  };
  const std::string coloured = on_terminal("");
  CHECK(contains(coloured, "\r["));
  CHECK(contains(coloured, "\x1b[0m"));
  CHECK(!contains(on_terminal("1"), "\x1b[0m"));
}

}  // namespace
}  // namespace walprobe::testing
