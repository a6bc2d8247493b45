// What a database did in a window of time, as far as its counters can be believed.
#pragma once

#include "workload/capture.hpp"
#include "workload/counters.hpp"

namespace walprobe::workload {

// Per second, on the server's disk. Each is 0 if it is too little to be sure of.
struct OthersIo {
  double bytes_read = 0;
  double bytes_written = 0;
};

class WindowRates {
 public:
  // `capture` has the server's settings. Both must outlive this.
  WindowRates(const Counters& counters, const Capture& capture);

  WorkloadRates in(Window window) const;
  // More than the commits, where subtransactions and aborts take ids too.
  double transaction_ids(Window window) const;
  // The part of `wal_bytes` that statements made which have not yet ended.
  double unreported_wal(Window window, double wal_bytes) const;
  // Where the disk's own counters were seen.
  void add_neighbours(Capture& capture) const;
  bool is_on_host() const { return on_host_; }
  OthersIo others() const;

 private:
  // The page writes that the disk's counters show.
  struct DiskWrites {
    double pages = 0;
    double operations = 0;
    double hinted_pages = 0;  // By the server's count.
  };
  double unreported_pages(double wal_bytes) const;
  void add_disk_writes(Window window);
  double commits(Window window) const;
  void add_reads(Window window, double timely, WorkloadRates& rates) const;
  void add_writes(Window window, double timely, WorkloadRates& rates) const;

  const Counters& counters_;
  const Capture& capture_;
  const ServerSample& last_;
  double most_padding_ = 0;  // Bytes a second, of segments that archive_timeout cuts short.
  bool on_host_ = true;      // For every sample.
  DiskWrites steady_;
  DiskWrites bursts_;
};

}  // namespace walprobe::workload
