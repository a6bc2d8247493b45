// Predicts how long a database takes to restart after a crash at the worst moment. docs/planning.md
// explains the prediction.
#pragma once

#include "database/model.hpp"
#include "database/modelled_volume.hpp"

namespace walprobe {

// The work of recovery after a crash that comes just before a checkpoint would have ended.
struct RestartWork {
  double files = 0;
  double wal_bytes = 0;
  Seconds redo_cpu{};
  bool redo_cpu_is_assumed = true;
  double pages = 0;  // Different pages that redo changes.
  double reads = 0;  // How many of `pages` redo must read first.
};

// The speeds of a disk with a cold cache.
struct RestartSpeeds {
  double file_syncs_per_second = 0;
  double wal_bytes_per_second = 0;
  double reads_per_second = 0;  // With one read in flight at a time.
  double scattered_pages_per_second = 0;
  double adjacent_pages_per_second = 0;
};

struct RestartPhases {
  Seconds sync_files{};
  Seconds redo{};
  Seconds checkpoint{};

  Seconds total() const { return sync_files + redo + checkpoint; }
};

struct Restart {
  RestartWork work;
  RestartPhases phases;
  Seconds least{};
  Seconds most{};
};

namespace database {

// Predicts a restart after a crash at the model's captured commit rate.
Restart restart_of(const DatabaseModel& model, const Settings& settings,
                   const RestartSpeeds& speeds);

// The speeds of a modelled volume with these caps and this latency.
RestartSpeeds restart_speeds_of(const DiskUse& caps, Micros latency);

}  // namespace database
}  // namespace walprobe
