#include "tests/support/cli.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>

#include "os/clock.hpp"
#include "reports/json/json.hpp"

namespace walprobe::testing {
namespace {

os::Descriptor memory_file() {
  return os::Descriptor(os::checked("memfd_create", "a stream",
                                    [] { return ::memfd_create("stream", MFD_CLOEXEC); }));
}

std::string proc_path(const os::Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

}  // namespace

std::string built_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

Path source_directory() { return WALPROBE_SOURCE_DIR; }

TempDirectory::TempDirectory(const Path& parent) {
  std::string pattern = parent / "walprobe-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw IoError(errno, "mkdtemp", pattern);
  path_ = pattern;
}

TempDirectory::~TempDirectory() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
  if (error) std::cerr << "could not remove " << path_ << ": " << error.message() << '\n';
}

std::string read_file(const Path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw IoError(errno, "open", path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const Path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents).flush()) throw IoError(errno, "write", path);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Running::Running(const Arguments& command, std::string_view input, const Path& directory)
    : out_(memory_file()), err_(memory_file()), started_(os::system_clock().now()) {
  const os::Descriptor in = memory_file();
  write_file(proc_path(in), input);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t all;
  // A shell ignores SIGINT in what it runs in the background, and children would inherit that.
  const bool prepared =
      ::posix_spawn_file_actions_init(&actions) == 0 && ::posix_spawnattr_init(&attributes) == 0 &&
      ::posix_spawn_file_actions_adddup2(&actions, in.get(), 0) == 0 &&
      ::posix_spawn_file_actions_adddup2(&actions, out_.get(), 1) == 0 &&
      ::posix_spawn_file_actions_adddup2(&actions, err_.get(), 2) == 0 &&
      ::posix_spawn_file_actions_addchdir_np(&actions, directory.c_str()) == 0 &&
      ::sigfillset(&all) == 0 && ::posix_spawnattr_setsigdefault(&attributes, &all) == 0 &&
      ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP) == 0;
  if (!prepared) throw std::bad_alloc();
  const int error =
      ::posix_spawnp(&id_, words.front(), &actions, &attributes, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw IoError(error, "posix_spawn", command.front());
}

Running::~Running() {
  if (id_ > 0 && ::kill(-id_, SIGKILL) == 0) ::waitpid(id_, nullptr, 0);
}

void Running::signal(int number) const {
  if (id_ > 0) os::checked("kill", "a child", [&] { return ::kill(id_, number); });
}

std::string Running::out_so_far() const { return read_file(proc_path(out_)); }
std::string Running::err_so_far() const { return read_file(proc_path(err_)); }

Finished Running::wait(Seconds patience) {
  os::Clock& clock = os::system_clock();
  const Nanos deadline = clock.now() + to_nanos(patience);
  int status = 0;
  rusage usage{};
  // Seldom, once it has run a while: waking up takes a core from whatever is being timed.
  while (os::checked("wait4", "a child", [&] { return ::wait4(id_, &status, WNOHANG, &usage); }) ==
         0) {
    if (clock.now() > deadline) throw MeasureError("a program hung; it said: " + err_so_far());
    clock.sleep_for(std::clamp<Nanos>((clock.now() - started_) / 20, 1ms, 25ms));
  }
  id_ = -1;
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          WIFSIGNALED(status),
          out_so_far(),
          err_so_far(),
          clock.now() - started_,
          static_cast<std::uint64_t>(usage.ru_maxrss) * kKiB};
}

Finished run_program(const Arguments& command, std::string_view input, const Path& directory) {
  return Running(command, input, directory).wait();
}

Arguments walprobe_command(const Arguments& arguments, const Arguments& prefix) {
  Arguments command = prefix;
  const bool preloads = std::ranges::any_of(prefix, [](const std::string& word) {
    return word == "eatmydata" || word.starts_with("LD_PRELOAD=");
  });
  command.push_back(built_program(preloads ? "walprobe_dynamic" : "walprobe"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Arguments as_ordinary_user(Arguments command) {
  if (::geteuid() == 0)
    command.insert(command.begin(),
                   {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
  return command;
}

std::string public_copy_of_walprobe(const TempDirectory& home) {
  namespace fs = std::filesystem;
  fs::permissions(home.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::copy_file(built_program(), home / "walprobe", fs::copy_options::overwrite_existing);
  return home / "walprobe";
}

Finished run_walprobe(const Arguments& arguments, std::string_view input) {
  return run_program(walprobe_command(arguments), input);
}

Report report_of(const Finished& finished) {
  if (finished.out.empty()) throw MeasureError("no report; walprobe said: " + finished.err);
  return codec::read_json<Report>(finished.out, "walprobe's output", "report");
}

Finished run_on(const Path& directory, const Arguments& arguments, const Arguments& prefix) {
  Arguments all{"run", directory, "--quiet", "--format", "json"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return run_program(walprobe_command(all, prefix));
}

const Finding* finding_of(const Report& report, std::string_view code) {
  const auto found = std::ranges::find(report.findings, code, &Finding::code);
  return found == report.findings.end() ? nullptr : &*found;
}

}  // namespace walprobe::testing
