#include "tests/lab/host.hpp"

#include <fcntl.h>
#include <linux/loop.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace lab {
namespace {

// Outside the namespace this stays an empty directory.
constexpr const char* lab_root = "/run/walprobe-lab";

Descriptor open_for_writing(const std::filesystem::path& path) {
  return Descriptor{check(::open(path.c_str(), O_RDWR | O_CLOEXEC), "open " + path.string())};
}

std::optional<std::string> enter_namespace() try {
  if (::geteuid() != 0) return "it needs root, to attach loop devices and mount them";
  open_for_writing("/dev/fuse");
  open_for_writing("/dev/loop-control");
  outer_namespace();
  check(::unshare(CLONE_NEWNS), "unshare the mount namespace");
  check(::mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make mounts private");
  std::filesystem::create_directories(lab_root);
  check(::mount("tmpfs", lab_root, "tmpfs", 0, "mode=755"), "mount a tmpfs");
  return std::nullopt;
} catch (const std::system_error& error) {
  return std::string{"cannot "} + error.what();
}

}  // namespace

std::optional<std::string> unavailable() {
  static const std::optional<std::string> reason = enter_namespace();
  return reason;
}

std::string outer_namespace() {
  static const Descriptor outer{
      check(::open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC), "open the mount namespace")};
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(outer.get());
}

int check(long result, const std::string& what) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), what};
  return static_cast<int>(result);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

MountPoint::MountPoint() {
  if (const auto reason = unavailable()) throw std::runtime_error{"no lab here: " + *reason};
  std::string name = std::string{lab_root} + "/XXXXXX";
  check(::mkdtemp(name.data()) == nullptr ? -1 : 0, "mkdtemp " + name);
  check(::chmod(name.c_str(), 0755), "chmod " + name);
  path_ = name;
}

MountPoint::~MountPoint() {
  ::umount2(path_.c_str(), MNT_DETACH);
  ::rmdir(path_.c_str());
}

void MountPoint::mount(const std::string& type, const std::string& source,
                       const std::string& options) const {
  check(::mount(source.c_str(), path_.c_str(), type.c_str(), 0, options.c_str()),
        "mount " + source + " as " + type + " with options '" + options + "'");
}

void MountPoint::unmount() const {
  for (int tries_left = 500; ::umount(path_.c_str()) != 0 && errno != EINVAL; --tries_left) {
    if (errno != EBUSY || tries_left == 0) check(-1, "unmount " + path_.string());
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
}

LoopDevice::LoopDevice(const std::filesystem::path& backing_file, std::uint32_t sector_bytes) {
  const Descriptor control = open_for_writing("/dev/loop-control");
  const Descriptor backing = open_for_writing(backing_file);
  loop_config config{};
  config.fd = static_cast<std::uint32_t>(backing.get());
  config.block_size = sector_bytes;
  // With direct I/O the driver passes on a whole queue of commands, not one at a time.
  config.info.lo_flags = LO_FLAGS_AUTOCLEAR | LO_FLAGS_DIRECT_IO;

  // Another process may take the free device first, or be detaching it still.
  for (int tries_left = 500;; --tries_left) {
    const int number = check(::ioctl(control.get(), LOOP_CTL_GET_FREE), "find a loop device");
    path_ = "/dev/loop" + std::to_string(number);
    device_ = Descriptor{::open(path_.c_str(), O_RDWR | O_CLOEXEC)};
    if (device_.get() >= 0 && ::ioctl(device_.get(), LOOP_CONFIGURE, &config) == 0) break;
    if (tries_left == 0) check(-1, "attach " + path_.string());
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  // The setting outlives a detach, so a killed test may have left it off.
  set_write_back(true);
}

LoopDevice::~LoopDevice() { set_write_back(true); }

bool LoopDevice::set_write_back(bool write_back) const {
  std::ofstream setting{"/sys/block" / path_.filename() / "queue/write_cache"};
  return static_cast<bool>(setting << (write_back ? "write back" : "write through") << std::flush);
}

pid_t spawn(const std::vector<std::string>& command, int input, bool quiet) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (input != STDIN_FILENO) ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (quiet) ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error =
      ::posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), "start " + command[0]};
  return process;
}

int wait_for(pid_t process) {
  int status = 0;
  while (::waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) return -1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace lab
