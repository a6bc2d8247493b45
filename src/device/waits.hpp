// The kernel's counters of time spent waiting for a CPU or for I/O.
#pragma once

#include "base/units.hpp"
#include "device/system.hpp"

namespace walprobe::device {

// Each is a running total, and stays 0 where the system does not count it.
struct ProcessorWaits {
  Nanos queued{};     // The calling thread, for a free processor.
  Nanos throttled{};  // This process's cgroups, by their quotas.
  Nanos stolen{};     // By the hypervisor, from the average processor.
};

class WaitCounters {
 public:
  explicit WaitCounters(const System& system);

  ProcessorWaits processors() const;
  // For how long some task on this machine has been waiting for I/O, on any disk.
  std::optional<Micros> io_pressure() const;

 private:
  const System& system_;
  bool has_proc_;
  std::vector<std::string> quota_files_;
};

}  // namespace walprobe::device
