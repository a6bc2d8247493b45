// A real server with a load of its own, on a simulated disk. It is the truth that the played
// database is held against.
#pragma once

#include "postgres/pgbench.hpp"
#include "stats/histogram.hpp"
#include "tests/lab/cgroup.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {

struct ServerLoad {
  std::string name;
  std::string script;  // For pgbench. Empty for its own TPC-B.
  double rate = 200;   // Of scripts, while it is captured.
  unsigned clients = 8;
  unsigned scale = 1;  // Of pgbench's tables.
  unsigned fill_factor = 100;
  std::vector<std::string> set_up;
  std::uint64_t shared_buffers_bytes = 128 * kMiB;
  std::uint64_t max_wal_bytes = kGiB;
  std::uint64_t memory_bytes = 0;  // Of its cgroup, if it has one.
  // The vacuum_cost_limit of a vacuum that runs beside it at `rate`, in the table `old`.
  unsigned vacuum_cost_limit = 0;
  // Of one long COPY that runs beside it at `rate`, into the table `bulk`.
  double copied_bytes_per_second = 0;
  std::uint64_t disk_bytes = 3584 * kMiB;
  unsigned empty_tables = 0;
};

// What the server and its disk did while it was captured.
struct Truth {
  Seconds time{};
  double commits = 0;
  double wal_bytes = 0;
  double checkpoint_pages = 0;
  double disk_reads = 0;
  std::string log;
};

class RealServer {
 public:
  // `interval` is the time between its checkpoints.
  explicit RealServer(ServerLoad load, Seconds interval = 30s);

  const ServerLoad& load() const { return load_; }
  lab::Disk& disk() { return disk_; }
  postgres::Cluster& cluster() { return *cluster_; }
  std::string workload_file() const { return directory_ / "workload.json"; }

  // Two intervals of the load at its own rate, on a disk that takes no time.
  Truth capture();
  // `run --workload` on the same disk as `model`, while the server is idle.
  Report run(const lab::Model& model, const Arguments& arguments);
  // The load's latency through two whole checkpoints, with all of it scaled by `times`.
  stats::Histogram try_load(const lab::Model& model, double times);
  // Empties pg_wal, as a move does, and then does what a file of `--format sql` says.
  void move_in(const std::string& sql);
  // The same as `try_load`, but on that disk from the first transaction on. Returns the worse of
  // the p99 before the first checkpoint and the p99 through the next two.
  Micros try_first_day(const lab::Model& model, double times);
  // The slowest transaction in each tenth of a second of the last load, and then the server's log.
  std::string timeline() const;
  // Runs the load for one interval on the disk `at_first`, and then calls `meanwhile`, just as a
  // checkpoint begins. Returns the latency from then on.
  stats::Histogram under_load(double times, const std::function<void()>& meanwhile,
                              const lab::Model& at_first = lab::preset("instant"));
  // Crashes it under its load just before a checkpoint would end, and times its restart on that
  // disk, with cold caches.
  Seconds restart_after_crash(const lab::Model& model, Seconds checkpoint_timeout = 30s);

 private:
  class HeldInCache;
  void come_to_rest();
  std::optional<os::Process> start_side_job(double times);
  // A run that changed the last one's rows again would be lighter. pgbench gets all bits but the
  // lowest.
  std::uint64_t seed() const { return 2ULL * runs_; }

  ServerLoad load_;
  Seconds interval_;
  TempDirectory directory_;
  std::optional<lab::MemoryCap> memory_;
  lab::Disk disk_;
  os::PosixDirectory parent_{disk_.path()};
  std::optional<postgres::Cluster> cluster_;
  unsigned runs_ = 0;
  std::map<std::int64_t, Nanos> slowest_;
  stats::Histogram first_interval_;
};

// Network volumes of 1 ms. The first may save up a second's operations.
lab::Model volume_of_iops(double operations);
lab::Model volume_of_bytes(double bytes_per_second);
lab::Model volume_of(const VolumeCaps& caps);
lab::Model ssd_with_flush_of(Nanos time);

std::string describe_capacity(const CapacityResult& result);

}  // namespace walprobe::testing
