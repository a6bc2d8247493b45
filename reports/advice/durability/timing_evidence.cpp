#include "reports/advice/durability/timing_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

std::string time_text(const std::optional<Micros>& time) {
  return time ? format_duration(*time) : "an unknown time";
}

// The highest rate at which one client rewrote and synced the same block.
double serial_sync_rate(const Report& report) {
  double rate = 0;
  const CacheResult* cache = if_ok(report.probes.cache);
  if (cache != nullptr && cache->synced_write.p50 > Micros(0))
    rate = Seconds(1) / *cache->synced_write.p50;
  // A busy CPU, or btrfs's own writes, can slow a sync to a platter's pace. The write and flush
  // costs still show the disk's own speed.
  if (cache != nullptr && cache->behaviour == CacheBehaviour::absorbing &&
      cache->write_cost > Micros(0)) {
    rate =
        std::max(rate, Seconds(1) / (*cache->write_cost + cache->flush_cost.value_or(Micros(0))));
  }
  // fio appends, but a small write still waits for the same place to come round.
  if (const FioResult* fio = if_ok(report.probes.fio); fio != nullptr && fio->imported &&
                                                       fio->imported->clients == 1 &&
                                                       fio->imported->write_bytes <= kPageBytes)
    rate = fio->imported->ops_per_second.value_or(0);
  if (const MethodsResult* methods = if_ok(report.probes.methods)) {
    for (const MethodRow& row : methods->results) {
      // Larger commits move along the track, and need not wait for a whole turn.
      if (!row.outcome.ok() || row.workload.clients != 1 ||
          row.workload.commit_bytes > kPageBytes ||
          std::ranges::count(report.target.disabled_methods, row.method) > 0) {
        continue;
      }
      rate = std::max(rate, row.commits.per_second.value_or(0));
    }
  }
  return rate;
}

void add_speed_hazard(const Report& report, Hazards& hazards) {
  // Allow somewhat more than one sync per turn: a log sometimes moves on to the next block, which
  // comes round sooner. ZFS and f2fs put every sync somewhere new, half a turn away on average.
  const std::string& type = report.target.storing_filesystem().type;
  const double allowance = type == "zfs" || type == "f2fs" ? 2.6 : 1.3;
  const auto speed = platter_speed(report);
  const double rate = serial_sync_rate(report);
  if (!speed || rate <= allowance * speed->rpm / 60) return;
  hazards.push_back(
      {raised("faster_than_platter",
              fmt::format("the disk completes {} syncs a second, but at {} rpm ({}) its platter "
                          "turns only {} times a second, so a cache is answering. That is safe "
                          "only if the cache is protected, as on a battery-backed controller",
                          format_number(rate), format_number(speed->rpm), speed->source,
                          format_number(speed->rpm / 60)),
              "if you have such a controller, check its battery; if not, turn the drive's cache "
              "off (hdparm -W0). Then test with `walprobe powercut`"),
       Verdict::suspect,
       fmt::format("syncs are too fast for a platter at {} rpm", format_number(speed->rpm))});
}

// Counting flushes catches a stub that passes the pipe test, or an option that mountinfo hides.
void add_flush_hazard(const Report& report, Hazards& hazards) {
  const CacheResult* cache = if_ok(report.probes.cache);
  if (cache == nullptr || !cache->writes_reach_device || cache->flushes_per_sync.value_or(1) >= 0.1)
    return;
  const Target& target = report.target;
  const std::string& type = target.storing_filesystem().type;
  const bool flushes_each_sync =
      type == "ext4" || type == "xfs" || type == "btrfs" || type == "raw";
  const auto leaves = target.leaves();
  if (!flushes_each_sync || leaves.empty() || !std::ranges::all_of(leaves, &Device::gets_flushes) ||
      std::ranges::all_of(leaves, &Device::has_cache_off))
    return;
  // A cache or a replica may keep a write safe in its own way, without a flush that we can see.
  const auto unknown = std::ranges::find_if(target.devices, [](const Device& layer) {
    return !layer.leaf &&
           (layer.kind == "network" || layer.kind == "other" || layer.layout == "cache" ||
            layer.layout == "writecache" || (layer.kind == "dm" && layer.layout != "linear"));
  });
  if (unknown != target.devices.end()) {
    hazards.push_back({raised("stack_hidden",
                              "few flushes reach the drives, and walprobe cannot see what " +
                                  unknown->name + " does with them",
                              "test with `walprobe powercut`"),
                       Verdict::unverified,
                       "what " + unknown->name + " does with a flush cannot be seen"});
    return;
  }
  hazards.push_back(
      {raised("no_flush_sent",
              fmt::format("{} has a write-back cache, but was sent {:.2f} flushes per sync",
                          leaves.front()->name, *cache->flushes_per_sync),
              "look for a preloaded library, a sandbox, a mount option or a layer that drops them"),
       Verdict::unsafe, "syncs send no flush to a write-back cache"});
}

Durability explain_unknown(const CacheResult& cache, const std::string& filesystem) {
  const std::string write = time_text(cache.write_cost);
  if (!cache.write_cost || !cache.sync.p50) {
    return {Verdict::unverified, {"too few syncs were timed to tell; raise --time"}};
  }
  if (!cache.writes_reach_device) {
    return {Verdict::unverified,
            {"a flush cannot be timed separately from its write here",
             fmt::format("direct writes were not seen to reach a device, so the {} that a sync "
                         "takes may be the write alone, with no flush",
                         time_text(cache.sync.p50))}};
  }
  if (!cache.flush_cost &&
      (cache.flushes_per_sync || (filesystem != "btrfs" && filesystem != "zfs"))) {
    return {Verdict::unverified, {"too few undisturbed syncs were timed; raise --time"}};
  }
  if (!cache.flush_cost) {
    return {Verdict::unverified,
            {"the cost of a flush cannot be seen here",
             "a sync on this file system also writes metadata, and the device's flush counters are "
             "hidden"}};
  }
  if (const auto& flush = cache.scaling; flush && *cache.flush_cost >= 2 * *cache.write_cost) {
    return {Verdict::unverified,
            {"a flush takes time, but it may be just a fixed delay",
             fmt::format("a sync takes {} with nothing to flush, {} with one block and {} with {}; "
                         "a real flush would take longer when there is more to store",
                         format_duration(flush->empty), format_duration(flush->small),
                         format_duration(flush->large), format_size(flush->large_bytes))}};
  }
  if (cache.quickest_leaf_write < kMediumTime && cache.quickest_leaf_write &&
      turn_of_platter(cache.paced_writes))
    return {Verdict::unverified,
            {"writes wait for one drive's platter, but not for every drive's"}};
  return {
      Verdict::unverified,
      {"timing cannot tell, as on most cloud volumes. Only a power cut can",
       fmt::format("an unsynced write takes {} and a flush {}, with no sign of a platter: timing "
                   "cannot tell a safe network volume from a remote cache that ignores flushes",
                   write, time_text(cache.flush_cost))}};
}

}  // namespace

std::optional<PlatterSpeed> platter_speed(const Report& report) {
  const CacheResult* cache = if_ok(report.probes.cache);
  if (cache != nullptr && cache->rpm)
    return PlatterSpeed{*cache->rpm, "measured by the `cache` probe"};
  const RotationResult* rotation = if_ok(report.probes.rotation);
  if (rotation != nullptr && rotation->rpm)
    return PlatterSpeed{*rotation->rpm, "measured by the `rotation` probe"};
  if (report.run && report.run->options.rpm)
    return PlatterSpeed{*report.run->options.rpm, "from --rpm"};
  double fastest = 0;
  for (const Device* leaf : report.target.leaves()) {
    if (!leaf->rpm) return std::nullopt;
    fastest = std::max(fastest, *leaf->rpm);
  }
  if (fastest <= 0) return std::nullopt;
  return PlatterSpeed{fastest, report.run ? "reported by the drive" : "from --rpm"};
}

Durability weigh_timings(const Report& report) {
  if (report.recommendation.basis == Basis::imported) {
    return {Verdict::unverified, {"pg_test_fsync cannot show whether syncs reach stable storage"}};
  }
  const CacheResult* cache = if_ok(report.probes.cache);
  if (cache == nullptr) return {Verdict::unverified, {"the `cache` probe did not time this disk"}};
  const std::string write = time_text(cache->rpm ? cache->unsynced_write.p50 : cache->write_cost);
  const std::string flush = time_text(cache->flush_cost);
  switch (cache->behaviour) {
    case CacheBehaviour::none:
      return {Verdict::consistent,
              {"each write waits for the platter. Only a power cut can prove it",
               fmt::format("rewriting a block takes {}, and less after a pause, so each write "
                           "waits for a platter that turns at {} rpm",
                           write, format_number(cache->rpm.value_or(0)))}};
    case CacheBehaviour::flushed:
      return {Verdict::consistent,
              {"each sync waits for the disk. Only a power cut can prove it",
               fmt::format("a write takes {} and a flush {}, so the drive seems to empty its cache",
                           write, flush)}};
    case CacheBehaviour::absorbing:
      return {Verdict::unverified,
              {"a cache answers the syncs. Only a power cut can show if it is safe",
               fmt::format("a write takes {} and {}: timing cannot tell a cache with power-loss "
                           "protection from one that ignores flushes",
                           write,
                           cache->flushes_per_sync == 0.0 ? "the device is sent no flush"
                                                          : "a flush only " + flush)}};
    case CacheBehaviour::unknown:
      break;
  }
  return explain_unknown(*cache, report.target.storing_filesystem().type);
}

void add_timing_hazards(const Report& report, Hazards& hazards) {
  add_flush_hazard(report, hazards);
  add_speed_hazard(report, hazards);
}

}  // namespace walprobe::advice
