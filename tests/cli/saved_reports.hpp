#pragma once

#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/sample_report.hpp"
#include "tests/support/skip.hpp"

namespace walprobe::testing {

// A directory to save reports in and to run walprobe from.
struct SavedReports : TempDirectory {
  void save(const std::string& name, const Report& report) const {
    std::filesystem::create_directories((path() / name).parent_path());
    write_file(path() / name, report_json(report));
  }
  Finished run(const Arguments& arguments) const {
    return run_program(walprobe_command(arguments), {}, path());
  }
};

// Debian's own, which is the one that sees its python3-* packages.
inline const std::string kPython = "/usr/bin/python3";

// Where a consumer is missing the test says so and ends. In CI, which has them all, it fails.
inline bool consumer_works(const Arguments& command) {
  Arguments through_env{"env"};
  through_env.insert(through_env.end(), command.begin(), command.end());
  if (run_program(through_env).status == 0) return true;
  skip_test("cannot run " + join(command, " "));
  return false;
}

// What a command printed. The test fails unless it ended with 0.
inline std::string checked_output(const Arguments& command, std::string_view input = {},
                                  const Path& directory = ".") {
  const Finished finished = run_program(command, input, directory);
  INFO(finished.out << finished.err);
  REQUIRE(finished.status == 0);
  return finished.out;
}

}  // namespace walprobe::testing
