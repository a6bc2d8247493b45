// Turns samples of a server's counters into a capture. Most of the obvious counters mislead if they
// are used as they are, and WindowRates corrects for that.
#pragma once

#include <span>

#include "postgres/server_sample.hpp"
#include "workload/window_rates.hpp"

namespace walprobe::workload {

struct Sampled {
  Capture capture;
  // The fastest advance of the LSN over any checkpoint interval. It includes the padding of
  // switched segments.
  double wal_position_per_second = 0;

  // The remaining members tell how far the capture's figures can be trusted.
  unsigned gaps = 0;
  bool on_host = false;
  OthersIo others;
  bool saw_whole_checkpoint = false;
  // The rate at the peak. Savepoints make it higher than the commit rate.
  double transaction_ids_per_second = 0;
  // The share of the peak's WAL that came from statements that were still running.
  double unreported_wal_share = 0;
};

// `samples` must be in time order. Throws MeasureError if no two consecutive samples can be
// compared.
Sampled from_statistics(std::span<const ServerSample> samples, const ServerSettings& shown);

}  // namespace walprobe::workload
