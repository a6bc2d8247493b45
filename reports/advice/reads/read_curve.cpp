// Interprets the `reads` probe: whether a cache answered the reads, and which queue depth is best.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/advice/reads/scan_settings.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A depth above 1 must be this many times as fast to be chosen. A disk that serves one read at a
// time completes so few that luck alone can make a depth look 20% faster.
constexpr double kWorthAQueue = 1.25;
// Behind a cache, the measurements do not show the depth at which the disk itself stops gaining. So
// use the depth that version 19 reaches by default.
constexpr unsigned kDepthBehindACache = 8;
// A thread that waits for a processor adds this much to a sync, whatever the disk does.
constexpr Micros kSchedulingDelay = 500us;

struct CacheSign {
  ReadCache cache = ReadCache::no_sign;
  std::optional<std::string> evidence;
};

// Names a layer that could cache a newly written file in memory that this host cannot see.
std::optional<std::string> hidden_memory(const Target& target) {
  for (const Device* leaf : target.leaves()) {
    if (leaf->transport == "raid") return "the RAID controller";
    if (leaf->kind == "loop") return "the loop device's backing storage";
    if (target.hypervisor && leaf->kind != "nvme") return "the virtual machine's host";
  }
  if (target.leaves().empty() || target.hidden_because) return "the storage";
  return std::nullopt;
}

std::optional<double> platter_rpm(const Report& report, const Target& target) {
  for (const Device* leaf : target.leaves()) {
    if (leaf->rpm > 0) return leaf->rpm;
  }
  // --rpm and the cache probe's timing describe the WAL's disk, so they say nothing about a
  // separate data disk.
  if (!report.run || (report.data_target && !share_a_drive(target, report.target)))
    return std::nullopt;
  const CacheResult* cache = if_ok(report.probes.cache);
  return report.run->options.rpm || cache == nullptr ? report.run->options.rpm : cache->rpm;
}

CacheSign sign_of_cache(const Report& report, const ReadsResult& result) {
  using enum ReadCache;
  constexpr Micros kOnlyMemory = 20us;
  // Flash takes about 80 us for a read, and a layer over it adds to that.
  constexpr Micros kMaybeMemory = 100us;
  const Target& target = report.data_target ? *report.data_target : report.target;
  const Micros time = result.latency.p50.value_or(*result.latency.mean);
  const std::string takes = "a read takes " + format_duration(time);
  if (const double share = result.device_share.value_or(1); share < 0.9)
    return {share < 0.5 ? answered : possible,
            fmt::format("the device saw only {:.0f}% of the reads", 100 * share)};
  // On a hard disk a read waits for half a rotation on average, so under a quarter means a cache.
  if (const auto rpm = platter_rpm(report, target); rpm && time < 60s / *rpm / 4)
    return {answered,
            fmt::format("{}, too fast for a hard disk at {} rpm", takes, format_number(*rpm))};
  if (time < kOnlyMemory)
    return {result.device_share ? possible : answered, takes + ", which is the speed of memory"};
  for (const Device& device : target.devices) {
    if (device.origin) return {possible, device.name + " is a cache in front of " + *device.origin};
  }
  if (const auto layer = hidden_memory(target); layer && time < kMaybeMemory)
    return {possible, takes + ", so it may come from the memory of " + *layer};
  return {};
}

void pick_depths(ReadsResult& result) {
  const Micros beside_one = *result.depths.front().sync_time;
  const auto is_harmless = [&](const DepthRow& row) {
    return *row.sync_time <= 2 * beside_one + kSchedulingDelay;
  };
  // Search from the largest depth down, so that one unlucky measurement at a small depth does not
  // rule out the larger ones.
  const std::span harmless(
      result.depths.begin(),
      std::find_if(result.depths.rbegin(), result.depths.rend(), is_harmless).base());
  const auto speed = [](const DepthRow& row) { return *row.reads.per_second; };
  const double most = speed(*std::ranges::max_element(harmless, {}, speed));
  result.deepest_harmless = harmless.back().depth;
  const double enough = most < kWorthAQueue * speed(harmless.front()) ? 0 : kMostOfTheSpeed * most;
  result.best_depth = std::ranges::find_if(harmless, [&](const DepthRow& row) {
                        return speed(row) >= enough;
                      })->depth;
  if (result.cache != ReadCache::no_sign && result.best_depth > 1U)
    result.best_depth = std::min(kDepthBehindACache, *result.deepest_harmless);
}

}  // namespace

bool is_whole_curve(const ReadsResult& result) {
  unsigned depth = 1;
  return !result.depths.empty() && std::ranges::all_of(result.depths, [&](const DepthRow& row) {
    return row.depth == std::exchange(depth, 2 * depth) && row.depth > 0 &&
           row.reads.per_second > 0 && row.sync_time > 0us;
  });
}

void judge_reads(Report& report) {
  if (if_ok(report.probes.reads) == nullptr || !report.probes.reads->latency.mean) return;
  ReadsResult& result = *report.probes.reads;
  const CacheSign sign = sign_of_cache(report, result);
  result.cache = sign.cache;
  result.cache_evidence = sign.evidence;
  if (result.sequential_bytes_per_second > 0)
    result.random_to_sequential =
        Seconds(*result.latency.mean).count() * *result.sequential_bytes_per_second / kPageBytes;
  if (is_whole_curve(result)) pick_depths(result);
}

void add_read_findings(const Report& report, Findings& findings) {
  const ReadsResult* result = if_ok(report.probes.reads);
  if (result == nullptr || !result->cache_evidence) return;
  findings.push_back(raised(
      "reads_cached",
      fmt::format("the reads {} from a cache: {}. Cold reads may be slower",
                  result->cache == ReadCache::answered ? "came" : "may have come",
                  *result->cache_evidence),
      fmt::format("turn that cache off, or raise --time and --max-size: the test file was only {}",
                  format_size(result->file_bytes.value_or(0)))));
}

}  // namespace walprobe::advice
