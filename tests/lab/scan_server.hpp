// A real server that scans a cold table beside a stream of commits, on a simulated disk. It is the
// truth that the advice on reads is held against.
#pragma once

#include "tests/lab/disk.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {

struct ScanTrial {
  double pages_per_second = 0;
  Micros commit_p99{};
};

class ScanServer {
 public:
  explicit ScanServer(const postgres::Installation& installation);

  lab::Disk& disk() { return disk_; }
  // Bitmap scans of about `pages` scattered pages, one after another, beside 200 commits a second.
  // `changes` are made to the version's defaults.
  ScanTrial try_settings(const lab::Model& model, const postgres::Configuration& changes,
                         unsigned pages, Seconds time);

 private:
  struct Scan {
    double pages = 0;
    Seconds time{};
  };
  void configure(const postgres::Configuration& changes);
  Scan scan(unsigned pages);

  lab::Disk disk_;
  os::PosixDirectory parent_{disk_.path()};
  std::optional<postgres::Cluster> cluster_;
  postgres::Configuration defaults_;
  Path table_;
  unsigned next_key_ = 0;
  unsigned trials_ = 0;
};

}  // namespace walprobe::testing
