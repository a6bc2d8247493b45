#include <algorithm>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

// Blanks the figures but keeps their columns. 17 put the setting's name in quotes.
std::string layout_of(const std::string& output) {
  constexpr std::size_t kLabelColumns = 38;
  std::string layout;
  for (const std::string_view text : split(output, '\n')) {
    std::string line(text);
    if (contains(line, "ops/sec")) {
      std::replace_if(
          line.begin() + kLabelColumns, line.end(), [](char c) { return c >= '0' && c <= '9'; },
          ' ');
    }
    std::erase(line, '"');
    layout += line + "\n";
  }
  return layout;
}

}  // namespace

TEST_CASE("pg_test_fsync's layout is the real tool's", "[pg_test_fsync][untimed][unsanitized]") {
  const TempDirectory ours;
  const TempDirectory theirs;
  const TempDirectory links;
  std::filesystem::create_symlink(built_program(), links / "pg_test_fsync");
  Running real({"env", "LC_ALL=C", test_installation().program("pg_test_fsync"), "-s", "1"}, "",
               theirs.path());
  const Finished run = run_program({links / "pg_test_fsync", "--secs-per-test=1"}, "", ours.path());
  CHECK(run.status == 0);
  CHECK(layout_of(run.out) == layout_of(real.wait().out));
  CHECK(ours.empty());
  CHECK(run_walprobe({"import", "-"}, run.out).status == 0);
}

TEST_CASE("pg_test_fsync rejects what the real tool rejects", "[pg_test_fsync][untimed]") {
  const TempDirectory home;
  const Arguments arguments =
      GENERATE(Arguments{"-s", "0"}, Arguments{"-s", "x"}, Arguments{"-s", "1.5"},
               Arguments{"-s", "-1"}, Arguments{"-s", "4294967296"}, Arguments{"-s"},
               Arguments{"-h"}, Arguments{"extra"}, Arguments{"-s", "1", "-V"},
               Arguments{"-f", "missing/file"}, Arguments{"-?"}, Arguments{"--help"});
  const auto run = [&](Arguments command) {
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run_program(command, "", home.path());
  };
  const Finished real =
      run({"env", "LC_ALL=C", "PATH=" + test_installation().bindir, "pg_test_fsync"});
  const Finished own = run({built_program(), "pg_test_fsync"});
  CHECK(own.status == real.status);
  CHECK(own.out == real.out);
  if (test_installation().major >= 15) CHECK(own.err == real.err);  // 14 words its hints otherwise.
  CHECK(home.empty());
}

TEST_CASE("pg_test_fsync leaves an existing file alone", "[pg_test_fsync][untimed]") {
  const TempDirectory home;
  write_file(home / "precious", "data");
  std::filesystem::create_symlink(home / "absent", home / "link");
  for (const char* name : {"precious", "link"}) {
    const Finished run = run_walprobe({"pg_test_fsync", "-f", home / name});
    CHECK(run.status == 1);
    CHECK(contains(run.err, "File exists"));
  }
  CHECK(read_file(home / "precious") == "data");
  CHECK_FALSE(std::filesystem::exists(home / "absent"));
}

TEST_CASE("pg_test_fsync does not time a failing fdatasync",
          "[pg_test_fsync][untimed][unsanitized]") {
  const TempDirectory home;
  const Finished run = run_program(
      walprobe_command({"pg_test_fsync", "-s", "1", "-f", home / "file"},
                       {"strace", "-o", "/dev/null", "-e", "inject=fdatasync:error=EIO"}));
  CHECK(run.status == 1);
  CHECK(contains(run.err, "pg_test_fsync: error: fdatasync failed: Input/output error"));
  CHECK(home.empty());
}

TEST_CASE("pg_test_fsync removes its file when interrupted", "[pg_test_fsync][untimed]") {
  const TempDirectory home;
  Running run(walprobe_command({"pg_test_fsync", "-s", "100"}), "", home.path());
  for (int look = 0; look < 3000 && home.empty(); ++look) std::this_thread::sleep_for(10ms);
  REQUIRE_FALSE(home.empty());
  run.signal(SIGINT);
  CHECK(run.wait(60s).status == 1);
  CHECK(home.empty());
}

}  // namespace walprobe::testing
