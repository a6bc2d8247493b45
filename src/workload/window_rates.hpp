// Computes a database's rates in a window of time, and corrects the counters that mislead.
#pragma once

#include "workload/capture.hpp"
#include "workload/counters.hpp"

namespace walprobe::workload {

// Other programs' I/O on the server's disk, per second. Each is 0 if it is too small to be sure of.
struct OthersIo {
  double bytes_read = 0;
  double bytes_written = 0;
};

class WindowRates {
 public:
  // `capture` supplies the server's settings. Both arguments must outlive this object.
  WindowRates(const Counters& counters, const Capture& capture);

  WorkloadRates in(Window window) const;
  // Transaction ids used per second. Subtransactions and aborts can make this exceed the commits.
  double transaction_ids(Window window) const;
  // The part of `wal_bytes` that came from statements that are still running.
  double unreported_wal(Window window, double wal_bytes) const;
  // Sets the capture's shares of merged writes, which are null unless the disk's counters were
  // seen.
  void add_neighbours(Capture& capture) const;
  bool is_on_host() const { return on_host_; }
  OthersIo others() const;

 private:
  // The page writes that the disk's counters show.
  struct DiskWrites {
    double pages = 0;
    double operations = 0;
    double hinted_pages = 0;  // The checkpointer's and the bgwriter's, as the server counts them.
  };
  double unreported_pages(double wal_bytes) const;
  void add_disk_writes(Window window);
  double commits(Window window) const;
  void add_reads(Window window, double share_in_window, WorkloadRates& rates) const;
  void add_writes(Window window, double share_in_window, WorkloadRates& rates) const;

  const Counters& counters_;
  const Capture& capture_;
  const ServerSample& last_;
  // The most bytes per second of padding that archive_timeout's segment switches can add to the
  // LSN.
  double most_padding_ = 0;
  bool on_host_ = true;  // Whether every sample has the counters of the server's host.
  DiskWrites steady_;
  DiskWrites bursts_;
};

}  // namespace walprobe::workload
