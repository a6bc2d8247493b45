#include "reports/advice/reads/scan_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "reports/advice/rules.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

// A setting is lowered only if that makes syncs this many times as fast.
constexpr double kWorthLowering = 1.5;
constexpr Micros kNoticeableDelay = 500us;

// A scan's figures at one depth. A depth that was not tested is interpolated.
struct ScanAt {
  double reads_per_second = 0;
  Micros sync_time{};
};

ScanAt scan_at(const ScanHost& host, unsigned depth) {
  depth = std::clamp(depth, 1U, host.depths.back().depth);
  const auto above = std::ranges::lower_bound(host.depths, depth, {}, &DepthRow::depth);
  if (above->depth == depth) return {*above->reads.per_second, *above->sync_time};
  const DepthRow& below = *(above - 1);
  const double times = static_cast<double>(depth) / below.depth;
  // Speed grows in step with the depth until the disk is saturated.
  return {std::min(*below.reads.per_second * times, *above->reads.per_second),
          *below.sync_time + (times - 1) * (*above->sync_time - *below.sync_time)};
}

// What going from one depth to another does on one host.
struct DepthChange {
  ScanAt before;
  ScanAt after;
  bool is_deeper = false;
  // The gain divided by the smallest gain that justifies a change. 1 or more is worth making.
  double merit = 0;

  double speed() const { return after.reads_per_second / before.reads_per_second; }
  bool is_a_loss() const { return !is_deeper && speed() < kMostOfTheSpeed && merit < 1; }
};

DepthChange depth_change(const ScanHost& host, unsigned from, unsigned to) {
  DepthChange change{scan_at(host, from), scan_at(host, to), to > from};
  const Micros sync = change.after.sync_time;
  // Behind a cache, the disk itself gains more from depth than was measured. So the gain is counted
  // from a depth of 1, and no setting is lowered.
  if (to > from)
    change.merit = kMostOfTheSpeed * change.after.reads_per_second /
                   scan_at(host, host.may_be_cached ? 1 : from).reads_per_second;
  if (to < from && !host.may_be_cached)
    change.merit =
        change.before.sync_time / std::max(kWorthLowering * sync, sync + kNoticeableDelay);
  return change;
}

AdvisedSetting explained(std::string_view name, unsigned value, const DepthChange& change,
                         const std::string& against) {
  const char* whose = name == "maintenance_io_concurrency" ? "vacuum reads" : "cold reads";
  const std::string sync_after = format_duration(change.after.sync_time);
  const std::string sync_before = format_duration(change.before.sync_time);
  const Micros delay = change.after.sync_time - change.before.sync_time;
  const std::string brief =
      change.is_deeper
          ? fmt::format(
                "{} {:.1f}x as fast; {}", whose, change.speed(),
                delay >= 1us ? "syncs " + format_duration(delay) + " slower" : "syncs no slower")
          : fmt::format("syncs take {}, not {}; {}", sync_after, sync_before,
                        change.speed() > 0.95
                            ? "reads as fast"
                            : fmt::format("reads {:.0f}% slower", 100 * (1 - change.speed())));
  return {
      .name = std::string(name),
      .value = std::to_string(value),
      .reason = fmt::format("compared with {}, {} go from {} to {} a second, and a WAL sync "
                            "during those reads from {} to {}",
                            against, whose, format_number(change.before.reads_per_second),
                            format_number(change.after.reads_per_second), sync_before, sync_after),
      .brief = brief};
}

// More workers than the processors can keep busy only get in each other's way.
unsigned most_workers(const ScanHost& host) {
  constexpr Seconds kCpuTimeOfARead = 25us;
  const double busy = host.cpus / *host.depths.front().reads.per_second / kCpuTimeOfARead.count();
  return std::bit_floor(static_cast<unsigned>(std::clamp<double>(busy, 8, kMostIoWorkers)));
}

class ScanAdviser {
 public:
  // A host of unknown version counts once for each set of defaults that it might have.
  ScanAdviser(const std::vector<ScanHost>& hosts, std::optional<unsigned> major) : major_(major) {
    unsigned harmless = UINT_MAX;
    for (const ScanHost& host : hosts) {
      wanted_ = std::max(wanted_, host.best_depth);
      harmless = std::min(harmless, host.deepest_harmless);
      const std::optional<unsigned> known = major ? major : host.settings.server_major;
      for (const unsigned version :
           known
               ? std::vector{*known}
               : std::vector{kFirstWithIoWorkers - 1, kFirstWithIoWorkers, kFirstWithGrowingPool}) {
        Server& server = servers_.emplace_back(Server{&host, host.settings});
        server.settings.server_major = version;
        server.pool = io_pool_size(server.settings).value_or(UINT_MAX);
      }
    }
    wanted_ = std::min(wanted_, harmless);
  }

  ScanAdvice advise() {
    const std::optional<AdvisedSetting> pool = grow_pool();
    decide("effective_io_concurrency", &Settings::effective_io_concurrency, scan_concurrency);
    decide("maintenance_io_concurrency", &Settings::maintenance_io_concurrency,
           maintenance_concurrency);
    if (pool) advice_.settings.push_back(*pool);
    return advice_;
  }

 private:
  struct Server {
    const ScanHost* host;
    Settings settings;
    unsigned pool = UINT_MAX;  // I/O workers, with the advice so far. UINT_MAX without a pool.
  };

  // The pool serves every session, so it is never made smaller.
  std::optional<AdvisedSetting> grow_pool() {
    if (major_.value_or(0) < kFirstWithIoWorkers) return std::nullopt;
    unsigned workers = wanted_;
    for (const Server& server : servers_) workers = std::min(workers, most_workers(*server.host));
    // If effective_io_concurrency is not worth raising, the pool needs no more workers than that.
    const unsigned concurrency = scan_concurrency(servers_.front().settings);
    if (workers > concurrency && std::ranges::none_of(servers_, [&](const Server& server) {
          return depth_change(*server.host, concurrency, workers).merit >= 1;
        }))
      workers = std::max(concurrency, 1U);
    const auto change_of = [&](const Server& server) {
      return depth_change(*server.host, std::min(server.pool, workers), workers);
    };
    const Server& most = *std::ranges::max_element(
        servers_, {}, [&](const Server& server) { return change_of(server).merit; });
    const auto has_more = [&](const Server& server) {
      return server.pool > workers && server.pool != UINT_MAX;
    };
    if (change_of(most).merit < 1 || std::ranges::any_of(servers_, has_more)) return std::nullopt;

    const bool grows = major_ >= kFirstWithGrowingPool;
    AdvisedSetting setting = explained(grows ? "io_max_workers" : "io_workers", workers,
                                       change_of(most), fmt::format("{} workers", most.pool));
    *setting.brief += "; costs CPU";
    setting.reason += grows
                          ? ". The pool grows by itself, so io_min_workers can stay. This follows "
                            "version 19's source, and was not tried on it"
                          : ". Each worker is a process, and costs CPU. Take this line out before "
                            "an upgrade: version 19 does not start with it";
    for (Server& server : servers_) server.pool = std::max(server.pool, workers);
    return setting;
  }

  void decide(std::string_view name, std::optional<unsigned> Settings::* given,
              unsigned (*concurrency)(const Settings&)) {
    const auto change_of = [&](const Server& server) {
      return depth_change(*server.host, std::min(concurrency(server.settings), server.pool),
                          std::min(wanted_, server.pool));
    };
    const Server& most = *std::ranges::max_element(
        servers_, {}, [&](const Server& server) { return change_of(server).merit; });
    const unsigned now = concurrency(most.settings);
    const auto has_the_same = [&](const Server& server) {
      return concurrency(server.settings) == now;
    };
    if (change_of(most).merit < 1) {
      if (std::ranges::all_of(servers_, has_the_same))
        advice_.settings.push_back({.name = std::string(name),
                                    .value = std::to_string(now),
                                    .reason = "no other value was clearly better",
                                    .kept = true});
    } else if (std::ranges::none_of(
                   servers_, [&](const Server& server) { return change_of(server).is_a_loss(); })) {
      const unsigned version = *most.settings.server_major;
      AdvisedSetting& setting = advice_.settings.emplace_back(
          explained(name, wanted_, change_of(most), fmt::format("{} on version {}", now, version)));
      const bool is_default = !(most.settings.*given);
      if (is_default && major_) setting.brief = fmt::format("default {}; {}", now, *setting.brief);
      if (is_default && !major_)
        setting.brief = fmt::format("default {} in v{}; {}", now, version, *setting.brief);
    }
  }

  std::optional<unsigned> major_;
  std::vector<Server> servers_;
  unsigned wanted_ = 1;  // The least depth that gives every host most of its speed, and harms none.
  ScanAdvice advice_;
};

std::optional<std::string> what_a_version_adds(const std::vector<ScanHost>& hosts) {
  for (const unsigned major : {kFirstWithIoWorkers, kFirstWithGrowingPool}) {
    for (const AdvisedSetting& setting : ScanAdviser(hosts, major).advise().settings) {
      if (!may_advise(setting.name, std::nullopt))
        return fmt::format("--pg-version {} would add {} = {}", major, setting.name, setting.value);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ScanHost> scan_host_of(const Report& report) {
  const ReadsResult* reads = if_ok(report.probes.reads);
  // Give no advice from a raw device, because the server reads through a file system. Give none
  // from a shared disk either, because the figures then include other programs' I/O.
  if (reads == nullptr || !report.run || report.run->erased || !is_sound(report) ||
      shared_disk(report, "reads") || reads->cache == ReadCache::answered ||
      !is_whole_curve(*reads) || reads->at_depth(reads->best_depth) == nullptr ||
      reads->at_depth(reads->deepest_harmless) == nullptr)
    return std::nullopt;
  ScanHost host{reads->depths,
                *reads->best_depth,
                *reads->deepest_harmless,
                reads->cache == ReadCache::possible,
                report.host.cpus.value_or(1),
                report.run->settings};
  host.settings.server_major = advised_major(report);
  return host;
}

ScanAdvice advise_on_scans(const std::vector<ScanHost>& hosts, std::optional<unsigned> major) {
  ScanAdvice advice = ScanAdviser(hosts, major).advise();
  if (!major) advice.with_version = what_a_version_adds(hosts);
  return advice;
}

}  // namespace walprobe::advice
