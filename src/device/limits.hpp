// Limits that the system declares, and what a cloud volume says of its own.
#pragma once

#include "device/system.hpp"
#include "device/target.hpp"

namespace walprobe::device {

// Of each kind, the tightest for each device.
std::vector<IoLimit> find_io_limits(const System& system, const Target& target);
// How many processors' worth of time a cgroup allows this process, if one limits it.
std::optional<double> find_cpu_quota(const System& system);

// For how long, since it was attached, an Amazon EBS volume has been held back by each of its
// limits.
struct Throttling {
  Micros volume_operations{};
  Micros volume_bytes{};
  Micros instance_operations{};
  Micros instance_bytes{};
};
// Of all the leaves together. Null unless one is such a volume, and we have the right to ask it.
std::optional<Throttling> read_throttling(const System& system, const Target& target);

}  // namespace walprobe::device
