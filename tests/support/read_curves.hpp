// Reports whose reads follow a queue's arithmetic, so that the right depth is known.
#pragma once

#include "reports/advice/judge_report.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {

// Each request takes `latency`, and the disk completes at most `cap` a second.
struct QueueingDisk {
  Micros latency = 1ms;
  double cap = 3000;
};

inline ReadsResult reads_on(QueueingDisk disk) {
  ReadsResult result{
      .sequential_bytes_per_second = 125 * kMiB, .file_bytes = 256 * kMiB, .device_share = 1};
  const auto wait = [&](double depth) {
    return std::max<Micros>(disk.latency, Seconds(depth / disk.cap));
  };
  for (unsigned depth = 1; depth <= 128; depth *= 2) {
    const double rate = depth / Seconds(wait(depth)).count();
    result.depths.push_back(
        {depth, rate_of({rate, rate, rate}), rate, 2 * wait(depth + 1), wait(depth + 1)});
  }
  result.latency.mean = result.latency.p50 = wait(1);
  return result;
}

inline Report with_reads(QueueingDisk disk, std::optional<unsigned> major,
                         const std::string& host = "db1") {
  Report report = sample_report({.host = host});
  report.run->settings.server_major = major;
  report.probes.reads = reads_on(disk);
  advice::judge_report(report);
  return report;
}

// "effective_io_concurrency=4 io_workers=16", without the method and the values that are kept.
inline std::string changed_settings(const std::vector<AdvisedSetting>& settings) {
  std::vector<std::string> parts;
  for (const AdvisedSetting& setting : settings) {
    if (!setting.kept && setting.name != "wal_sync_method")
      parts.push_back(setting.name + "=" + setting.value);
  }
  return join(parts, " ");
}

}  // namespace walprobe::testing
