// All that was seen of a running server, and the rates that follow from its counters.
#pragma once

#include "postgres/server_sample.hpp"
#include "reports/advice/diagnosis/wait_tally.hpp"

namespace walprobe::advice {

// Fewer sightings than this say nothing about a wait.
constexpr double kFewestSightings = 10;
// A process that is at work for this share of the time never gets ahead of its work.
constexpr double kAlwaysAtWork = 0.8;

struct CountersRead {
  ServerSample sample;
  ServerBacklog backlog;
  CountedReading reading;
};

struct ServerSeen {
  std::string host;
  std::string role;
  bool aurora = false;
  std::string work_mem;
  Micros commit_delay{};
  Seconds started{};  // Since 1970.
  Seconds time{};
  std::vector<CountersRead> counters;  // At least one.
  WaitTally waits;                     // Of at least one look.
  unsigned missed = 0;
  std::vector<ServerDevice> devices;
  bool has_all_devices = false;
};

// Per second, leaving out restarts and resets.
struct ServerRates {
  bool counted = false;  // Otherwise no two samples could be compared.
  double transactions = 0;
  double write_commits = 0;
  double wal_flushes = 0;
  // Pages, with those from the kernel's cache. Null if the readers' transactions had not ended.
  std::optional<double> reads;
  std::optional<bool> reads_flat;
  double allocations = 0;
  double backend_writes = 0;
  double temp_bytes = 0;
};

ServerRates rates_in(const ServerSeen& seen);

}  // namespace walprobe::advice
