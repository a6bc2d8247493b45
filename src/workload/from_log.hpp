// Derives a database's workload from the checkpoint lines of its logs.
#pragma once

#include "postgres/server_log.hpp"
#include "workload/capture.hpp"

namespace walprobe::workload {

struct Logged {
  Capture capture;
  // The WAL bytes per second that max_wal_size must allow for. This is the peak rate, or more if a
  // burst forced checkpoints.
  std::optional<double> wal_to_hold;
};

Logged from_log(const ServerLog& log);

// Infers checkpoint_timeout as the shortest gap before a timed checkpoint. The timer restarts at
// every checkpoint, and longer gaps appear when an idle server skips some.
std::optional<Seconds> checkpoint_timeout_in(const ServerLog& log);

}  // namespace walprobe::workload
