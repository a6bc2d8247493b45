// What volume to buy for a workload. Every figure is an estimate: no disk is measured.
#pragma once

#include "base/version.hpp"
#include "database/sizing.hpp"
#include "reports/model/settings_and_findings.hpp"

namespace walprobe {

// Both are null if no volume with the assumed sync time is fast enough.
struct VolumeCaps {
  std::optional<double> iops;
  std::optional<double> bytes_per_second;
};

struct VolumeNeed {
  VolumeGoal goal;
  VolumeCaps caps;
  // If no volume is fast enough, either this sync time or this many connections would make one so.
  std::optional<Micros> needed_sync_time;
  std::optional<unsigned> needed_clients;
};

// More about an order, which is the IOPS and throughput to buy. `wal` and `data` are the orders for
// two separate volumes.
struct OrderDetails {
  VolumeCaps wal;
  VolumeCaps data;
  VolumeCaps cheaper;  // Under the less demanding interpretation of the capture.
  Split operations;
  Split bytes;
};

struct TunedOrder {
  VolumeCaps caps;
  OrderDetails details;
  std::vector<AdvisedSetting> settings;
};

// A change that the admin must decide on, so it goes into no config file, and the smaller order
// that it would allow.
struct OtherWay {
  std::string change;
  VolumeCaps caps;
};

constexpr std::chrono::days kGrowthTime{30};

struct Space {
  double data_bytes = 0;
  double wal_bytes = 0;
  double growth_bytes = 0;
};

struct Sizing {
  std::string kind = "size";
  unsigned schema_version = kSchemaVersion;
  bool modelled = true;
  double commits_per_second = 0;
  VolumeNeed need;  // As the server is set today.
  OrderDetails details;
  std::optional<TunedOrder> tuned;
  std::optional<double> space_bytes;
  std::optional<Space> space;
  std::optional<bool> baseline_is_enough;
  std::vector<OtherWay> other_ways;
  std::optional<unsigned> server_major;
  std::string next;
  std::optional<std::string> untested;  // Why the real load may be heavier than the modelled one.
  std::vector<Finding> findings;
  // These say what the order is for, to someone who is sent it.
  Tool tool;
  std::string workload;  // The file's name.
  std::string description;
  std::string made_on;

  // The order to place.
  const VolumeCaps& best() const { return tuned ? tuned->caps : need.caps; }
  const OrderDetails& best_details() const { return tuned ? tuned->details : details; }
};

// "55% reads, 30% page writes, 15% WAL"
std::string describe(const Split& split);
// The name of the largest share, such as "reads".
std::string largest_part_of(const Split& split);
// "2,400 IOPS and 85 MiB/s"
std::string describe(const VolumeCaps& caps);
// The caps or, if no volume is fast enough, what is needed first: "a sync of 2 ms or less, or 24
// connections".
std::string describe(const VolumeNeed& need);

}  // namespace walprobe
