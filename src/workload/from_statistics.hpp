// Turns samples of a server's counters into a capture. Most of the obvious counters mislead.
#pragma once

#include <span>

#include "postgres/server_sample.hpp"
#include "workload/window_rates.hpp"

namespace walprobe::workload {

struct Sampled {
  Capture capture;
  // The most in any interval, with the padding of switched segments.
  double wal_position_per_second = 0;

  // What makes the figures less than they seem.
  unsigned gaps = 0;
  bool on_host = false;
  OthersIo others;
  bool saw_whole_checkpoint = false;
  double transaction_ids_per_second = 0;  // At the peak. More than the commits, with savepoints.
  double unreported_wal_share = 0;        // Of statements that were still running.
};

// `samples` are in time order. Throws MeasureError if no two can be compared.
Sampled from_statistics(std::span<const ServerSample> samples, const ServerSettings& shown);

}  // namespace walprobe::workload
