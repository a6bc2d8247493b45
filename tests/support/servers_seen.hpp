// Made-up looks at a running server and its disk.
#pragma once

#include <functional>

#include "reports/advice/diagnosis/from_waits.hpp"
#include "reports/formats/render.hpp"

namespace walprobe::testing {

inline bool diagnosis_has(const Diagnosis& diagnosis, std::string_view code) {
  return std::ranges::count(diagnosis.findings, code, &Finding::code) > 0;
}

// "IO:WalSync", or "" for none. The pids count from 1.
inline ServerActivity waiting(const std::vector<std::string_view>& waits) {
  ServerActivity activity;
  for (const std::string_view wait : waits)
    activity.backends.push_back({.pid = activity.backends.size() + 1,
                                 .wait_type = std::string(split(wait, ':').front()),
                                 .wait = std::string(split(wait, ':').back())});
  return activity;
}

// Ten seconds, in which each look is the same but for those `idle` of 200.
inline advice::ServerSeen seen_with(const ServerActivity& look, double commits, double reads = 0,
                                    int idle = 0) {
  advice::ServerSeen seen{.work_mem = "4MB", .time = 10s, .counters = {{}}};
  for (int at = 0; at < 200; ++at) seen.waits.add(at < idle ? ServerActivity{} : look);
  seen.counters.push_back({{.time = 10s,
                            .transaction_ids = 10 * commits,
                            .commits = 10 * commits + 204,
                            .reads = 10 * reads},
                           {.time = 10s},
                           seen.waits.reading});
  return seen;
}

// `shape` gives the window of each of ten seconds.
inline DeviceFigures device_with(const std::function<DeviceWindow(int)>& shape) {
  DeviceFigures device;
  for (int at = 0; at < 10; ++at) device.windows.emplace_back(shape(at)).length = 1s;
  const DeviceWindow& first = device.windows.front();
  device.reads = {first.reads_per_second, 0, first.wait};
  device.traffic.bytes_per_second = first.bytes_per_second;
  device.traffic.operations_per_second = first.reads_per_second;
  return device;
}

inline DeviceWindow reading(double rate, Micros wait, double size = 8192) {
  const double queue = rate * Seconds(wait).count();
  return {.reads_per_second = rate,
          .bytes_per_second = rate * size,
          .wait = wait,
          .busy_share = std::min(queue, 1.0),
          .queue = queue};
}

inline std::string diagnosis_screen(const Diagnosis& diagnosis) {
  return formats::render(diagnosis, formats::Format::summary);
}

}  // namespace walprobe::testing
