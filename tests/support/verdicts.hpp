// Made-up reports for the tests of the durability rules.
#pragma once

#include <algorithm>

#include "reports/advice/judge_report.hpp"
#include "reports/advice/rules.hpp"

namespace walprobe::test {

inline CacheResult timed_cache(Micros write, Micros flush) {
  CacheResult cache{.writes_reach_device = true,
                    .unsynced_write = {.p50 = write},
                    .synced_write = {.p50 = write + flush},
                    .sync = {.p50 = flush},
                    .write_cost = write,
                    .flush_cost = flush,
                    .scaling = FlushScaling{10us, flush, flush + 5ms}};
  advice::classify(cache);
  return cache;
}

// By default with timings that would make it `consistent`, so that a test sees what lowers that.
inline Report judged(Target target, CacheResult cache = timed_cache(50us, 9ms)) {
  Report report{
      .run = RunRecord{}, .target = std::move(target), .probes = {.cache = std::move(cache)}};
  advice::judge_report(report);
  return report;
}

inline bool found(const Report& report, std::string_view code) {
  return std::ranges::count(report.findings, code, &Finding::code) > 0;
}

inline bool says(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::string evidence_of(const Report& report) {
  return join(report.durability.evidence, "\n");
}

}  // namespace walprobe::test
