// A cgroup of the test's own that caps the writes to one of the lab's loop devices.
#pragma once

#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/lab/disk.hpp"

namespace lab {

class WriteCap {
 public:
  // Where the system has no cgroup controller for I/O, `works` is false.
  WriteCap(const Disk& disk, unsigned writes_per_second) {
    std::string number;
    std::ifstream{"/sys/block/" + std::filesystem::path{disk.device().path()}.filename().string() +
                  "/dev"} >>
        number;
    const bool old = std::filesystem::exists("/sys/fs/cgroup/blkio");
    const std::filesystem::path path =
        std::string{old ? "/sys/fs/cgroup/blkio" : "/sys/fs/cgroup"} + "/walprobe-lab-" +
        std::to_string(::getpid());
    if (std::error_code error; !std::filesystem::create_directory(path, error)) return;
    path_ = path;
    std::ofstream limit{path_ / (old ? "blkio.throttle.write_iops_device" : "io.max")};
    works = static_cast<bool>(limit << number << (old ? " " : " wiops=") << writes_per_second
                                    << std::flush);
  }
  ~WriteCap() { ::rmdir(path_.c_str()); }
  WriteCap(const WriteCap&) = delete;
  WriteCap& operator=(const WriteCap&) = delete;

  // Runs the command that follows it inside the group.
  std::vector<std::string> prefix() const {
    return {"sh", "-c", R"(echo $$ > "$0/cgroup.procs" && exec "$@")", path_};
  }

  bool works = false;

 private:
  std::filesystem::path path_;
};

}  // namespace lab
