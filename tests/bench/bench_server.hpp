// A real server on a simulated disk, with a checkpoint every 30 s.
#pragma once

#include <string>

#include "postgres/pgbench.hpp"
#include "postgres/statistics.hpp"
#include "stats/histogram.hpp"
#include "tests/lab/disk.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

struct ServerLoad {
  std::string name;
  std::string script;
  // One statement that dirties the pages of {} transactions.
  std::string in_bulk;
  unsigned clients = 4;
};

class BenchServer {
 public:
  struct Cycle {
    stats::Histogram latency;
    double wal_bytes = 0;
    double images = 0;
    double pages = 0;
    std::string log;
  };

  // It takes a minute to fill its tables, so the benchmarks share one.
  static BenchServer& shared();

  // `pgbench -N` as docs/capacity.md gives it, inserts of large rows, and updates of a small table.
  std::array<ServerLoad, 3> loads() const;

  // The second of two checkpoint intervals on a disk that takes no time; the first dirties the
  // pages that it writes. `meanwhile` should take those 30 s or less.
  Cycle steady_cycle(const ServerLoad& load, double rate, const std::function<void()>& meanwhile);

  // Measures the capacity with `arguments`, and prints how the server fares below and above it.
  void try_capacity(const ServerLoad& load, const std::string& disk_name, const lab::Model& model,
                    Arguments arguments);

  postgres::Cluster& cluster() { return cluster_; }

 private:
  BenchServer();
  void come_to_rest();
  stats::Histogram through_checkpoint(const ServerLoad& load, const lab::Model& model, double rate,
                                      Seconds time);

  lab::Disk disk_{"instant", {.bytes = 10 * kGiB}};
  os::PosixDirectory directory_{disk_.path()};
  postgres::Cluster cluster_;
  std::uint64_t seed_ = 0;
};

// A network volume that takes this many operations a second.
lab::Model volume_capped_at(double operations);

std::string describe_capacity(const CapacityResult& result);

}  // namespace walprobe::testing
