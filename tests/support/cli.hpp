// Runs walprobe, and other programs, as a user would.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/files/descriptor.hpp"
#include "reports/model/report.hpp"
#include "tests/support/thorough.hpp"

namespace walprobe::testing {

using Path = std::filesystem::path;
using Arguments = std::vector<std::string>;

// A program built beside this one.
std::string built_program(const std::string& name = "walprobe");
Path source_directory();

// New, on a real disk unless `parent` says otherwise, and removed with all in it.
class TempDirectory {
 public:
  explicit TempDirectory(const Path& parent = "/var/tmp");
  ~TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;

  const Path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  bool empty() const { return std::filesystem::is_empty(path_); }

 private:
  Path path_;
};

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view contents);
bool contains(std::string_view text, std::string_view part);

struct Finished {
  int status = 0;  // The exit code, or 128 plus the signal.
  bool signalled = false;
  std::string out;
  std::string err;
  Seconds wall{};
  std::uint64_t peak_memory_bytes = 0;
};

// Found on PATH, with our environment; put `env NAME=VALUE` first to add to it.
class Running {
 public:
  explicit Running(const Arguments& command, std::string_view input = {},
                   const Path& directory = ".");
  // Kills it if it still runs.
  ~Running();
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  pid_t id() const { return id_; }
  void signal(int number) const;
  std::string out_so_far() const;
  std::string err_so_far() const;
  // Kills it and throws if it takes longer.
  Finished wait(Seconds patience = 300s);

 private:
  os::Descriptor out_;
  os::Descriptor err_;
  Nanos started_;
  pid_t id_ = -1;
};

Finished run_program(const Arguments& command, std::string_view input = {},
                     const Path& directory = ".");
// `prefix`, then the binary, then `arguments`.
Arguments walprobe_command(const Arguments& arguments, const Arguments& prefix = {});
// The command, as `nobody` if the tests run as root.
Arguments as_ordinary_user(Arguments command);
// For such a user, who may be unable to reach the build directory. Returns its path in `home`.
std::string public_copy_of_walprobe(const TempDirectory& home);
Finished run_walprobe(const Arguments& arguments, std::string_view input = {});

// From the output of `--format json`. Throws, with the standard error, if there is none.
Report report_of(const Finished& finished);
// `walprobe run DIR --quiet --format json` and `arguments`.
Finished run_on(const Path& directory, const Arguments& arguments, const Arguments& prefix = {});
const Finding* finding_of(const Report& report, std::string_view code);

}  // namespace walprobe::testing
