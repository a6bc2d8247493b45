// What the lab needs of the machine: a private place for mounts, loop devices and child processes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lab {

// Why there can be no lab here, if so.
//
// The first call moves the calling thread into a mount namespace of its own, which the threads and
// processes that it starts later share. No other process sees the lab's mounts, and the kernel
// removes them however this one ends. So make that call on the main thread.
std::optional<std::string> unavailable();

// A path by which a child can open the mount namespace that this process started in.
std::string outer_namespace();

// A new directory on a tmpfs in that namespace, removed with whatever is mounted on it.
class MountPoint {
 public:
  MountPoint();
  MountPoint(const MountPoint&) = delete;
  MountPoint& operator=(const MountPoint&) = delete;
  ~MountPoint();

  const std::filesystem::path& path() const { return path_; }
  // Throws std::system_error. `options` are those of the file system, not flags such as noatime.
  void mount(const std::string& type, const std::string& source, const std::string& options) const;
  // Waits a few seconds for the last user to go. Nothing need be mounted.
  void unmount() const;

 private:
  std::filesystem::path path_;
};

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// The kernel detaches it when this object, or this process, and any mount of it are gone.
class LoopDevice {
 public:
  LoopDevice(const std::filesystem::path& backing_file, std::uint32_t sector_bytes);
  LoopDevice(const LoopDevice&) = delete;
  LoopDevice& operator=(const LoopDevice&) = delete;
  ~LoopDevice();

  const std::filesystem::path& path() const { return path_; }
  // Tells the kernel whether to send flushes, as writing to queue/write_cache does.
  bool set_write_back(bool write_back) const;

 private:
  std::filesystem::path path_;
  Descriptor device_;
};

// Throws std::system_error naming `what` if `result` is negative.
int check(long result, const std::string& what);

// Starts a program found on PATH. `input` becomes its standard input; `quiet` drops its output.
pid_t spawn(const std::vector<std::string>& command, int input = 0, bool quiet = false);
// The exit status, or 128 + the signal.
int wait_for(pid_t process);

}  // namespace lab
