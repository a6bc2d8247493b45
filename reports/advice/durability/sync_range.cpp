// "Is it normal?" docs/import.md gives the sources of the ranges.
#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/durability/hazards.hpp"
#include "reports/advice/durability/timing_evidence.hpp"
#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

struct PublishedRange {
  std::string_view kind;
  Micros least;
  Micros most;

  bool holds(Micros time) const { return time >= least && time <= most; }
};

constexpr PublishedRange kProtectedCache{"a protected cache", 10us, 500us};
constexpr PublishedRange kConsumerSsd{"a consumer SSD", 400us, 12ms};
constexpr PublishedRange kNetworkVolume{"a network volume", 700us, 3400us};
constexpr PublishedRange kSpinningDisk{"a spinning disk", 6ms, 18ms};
constexpr PublishedRange kAnySsd{"an SSD", kProtectedCache.least, kConsumerSsd.most};

std::optional<PublishedRange> range_of_device(const Report& report) {
  const auto leaves = report.target.leaves();
  const auto all = [&](auto test) { return !leaves.empty() && std::ranges::all_of(leaves, test); };
  if (platter_speed(report)) return kSpinningDisk;
  if (all([](const Device* leaf) {
        const std::string model = leaf->model.value_or("");
        return model == "Amazon Elastic Block Store" || model == "PersistentDisk" ||
               model.ends_with("-pd") || leaf->name.starts_with("rbd");
      }))
    return kNetworkVolume;
  const bool plain = opaque_layers(report.target).empty();
  if (plain && all([](const Device* leaf) {
        return leaf->rotational == false && (leaf->kind == "nvme" || leaf->kind == "scsi");
      }))
    return kAnySsd;
  return std::nullopt;
}

// Of a lone client on the quiet disk, from the best source that the report has.
Latency lone_syncs(const Report& report) {
  if (const auto* load = if_ok(report.probes.load);
      load != nullptr && !load->results.empty() && load->results.front().sync_latency.p50)
    return load->results.front().sync_latency;
  if (const auto* fio = if_ok(report.probes.fio); fio != nullptr && fio->imported) {
    const ImportedFio& test = *fio->imported;
    if (test.sync_latency || !test.ops_per_second) return test.sync_latency.value_or(Latency{});
    return {.mean = Seconds(static_cast<double>(test.clients) / *test.ops_per_second)};
  }
  for (const MethodRow* row : deciding_rows(report)) {
    if (row->method == SyncMethod::fdatasync && row->workload.clients == 1 &&
        row->workload.commit_bytes <= kPageBytes)
      return {.mean = row->latency.mean, .p50 = row->latency.p50};
  }
  const auto* cache = if_ok(report.probes.cache);
  return cache != nullptr ? Latency{.p50 = cache->synced_write.p50} : Latency{};
}

// A cache that would lose its writes is just as quick, so the sentence must not vouch for this one.
std::string describe_kinds(std::vector<std::string> kinds) {
  std::ranges::replace(kinds, kProtectedCache.kind, "a cache (safe or not)");
  return join(kinds, " or ");
}

std::string describe_place(const SyncRange& range, const std::optional<PublishedRange>& device) {
  if (device && device->holds(range.sync_time)) return fmt::format("usual for {}", device->kind);
  std::string place = !range.usual_for.empty() ? "usual for " + describe_kinds(range.usual_for)
                      : range.sync_time < kProtectedCache.least
                          ? "faster than any published figure for a disk"
                          : "slower than any published figure for a disk";
  if (!device) return place;
  return fmt::format("unusually {} for {}, which takes {} to {}; that is {}",
                     range.sync_time < device->least ? "quick" : "slow", device->kind,
                     format_duration(device->least), format_duration(device->most), place);
}

}  // namespace

std::optional<SyncRange> place_sync_time(const Report& report) {
  const Latency syncs = lone_syncs(report);
  const auto typical = syncs.p50 ? syncs.p50 : syncs.mean;
  if ((!typical && !syncs.p99) || report.durability.verdict == Verdict::unsafe) return std::nullopt;
  SyncRange range{.sync_time = typical ? *typical : *syncs.p99, .p99 = syncs.p99};
  if (syncs.p99) range.meets_etcd = *syncs.p99 <= kEtcdSyncP99;
  // The ranges are of typical syncs, and say nothing of a tail.
  if (!typical) {
    range.summary = "which is the p99; the usual time is not known";
    return range;
  }
  for (const PublishedRange& published :
       {kProtectedCache, kConsumerSsd, kNetworkVolume, kSpinningDisk}) {
    if (published.holds(range.sync_time)) range.usual_for.emplace_back(published.kind);
  }
  const bool shared = report.run && report.run->other_io;
  const auto device = shared ? std::nullopt : range_of_device(report);
  if (device) range.usual_for_device = device->holds(range.sync_time);
  range.summary = shared ? "while other programs were using the disk; it may be quicker alone"
                         : describe_place(range, device);
  return range;
}

}  // namespace walprobe::advice
