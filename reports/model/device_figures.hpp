// What a device did for every process, over a watch or a diagnosis.
#pragma once

#include "base/names.hpp"
#include "reports/model/other_io.hpp"

namespace walprobe {

// The means of one stretch of time.
struct DeviceWindow {
  Seconds at{};
  Seconds length{};
  double reads_per_second = 0;
  double writes_per_second = 0;
  double bytes_per_second = 0;
  std::optional<Micros> wait;  // Of the slowest kind of request: reads, writes or flushes.
  double busy_share = 0;
  double queue = 0;
};

struct Requests {
  double per_second = 0;
  double bytes_per_second = 0;
  std::optional<Micros> time;  // The mean.
};

// A disk that is `overloaded` or `at_cap` gets more work than it can do. One that is `slow` takes
// long over a request although nothing is ahead of it.
enum class DeviceState { normal, overloaded, at_cap, slow };
constexpr auto names_of(DeviceState) { return names("normal", "overloaded", "at_cap", "slow"); }

struct DeviceFigures {
  DiskTraffic traffic;
  std::optional<Micros> write_time;  // Means.
  std::optional<Micros> flush_time;
  double queue = 0;
  std::optional<double> pressure;  // The share of time in which some task waited for any disk.
  std::optional<Requests> reads;
  std::optional<Requests> writes;
  std::optional<double> discards_per_second;
  std::vector<DeviceWindow> windows;
  std::vector<ProcessIo> processes;  // The heaviest, in their busiest seconds.
  // From the advice.
  std::optional<DeviceState> state;
  std::optional<Seconds> strained;  // For how long it was busy, and in that state.
  std::string summary;
};

}  // namespace walprobe
