// fio at work on one of the lab's disks, for as long as the object lives.
#pragma once

#include <thread>

#include "tests/lab/disk.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

class Neighbour {
 public:
  Neighbour(const lab::Disk& disk, const Arguments& job) : fio_(command_for(job), "", disk.path()) {
    const std::filesystem::path file = disk.path() / "neighbour";
    for (int tries = 0; tries < 1000 && !std::filesystem::exists(file); ++tries)
      std::this_thread::sleep_for(10ms);
    std::this_thread::sleep_for(300ms);
  }

 private:
  // One process, so that ending it ends all its work.
  static Arguments command_for(const Arguments& job) {
    Arguments command{"fio",        "--name=neighbour", "--filename=neighbour", "--thread",
                      "--size=32m", "--direct=1",       "--time_based",         "--runtime=600"};
    command.insert(command.end(), job.begin(), job.end());
    return command;
  }

  Running fio_;
};

}  // namespace walprobe::testing
