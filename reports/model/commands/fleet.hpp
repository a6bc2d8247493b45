// Many reports in one table.
#pragma once

#include "reports/model/commands/policy.hpp"

namespace walprobe {

struct Member {
  std::string host;
  std::string path;
  std::string file;
  bool passed = false;
  Verdict verdict = Verdict::unverified;
  std::optional<SyncMethod> method;
  std::string model;
  std::string firmware;
  std::string write_cache;
  std::string filesystem;
  // Under fdatasync with the fewest clients, so that peers are compared on equal terms.
  std::optional<double> commits_per_second;
  std::string commits_workload;
  std::optional<Micros> p99;  // The worst of the `load` rows.
  std::string p99_workload;
  std::vector<std::string> stands_out;
  std::vector<LimitResult> limits;
  std::optional<double> capacity;  // 0 if no rate met the target.
  bool capacity_at_least = false;
  std::optional<std::string> capacity_unproven;
  std::string capacity_workload;
  std::string limited_by;
  std::optional<unsigned> rank;  // By capacity, if every host ran the same capacity test.
  std::optional<Interval> capacity_ci95;
  std::optional<unsigned> best_possible_rank;  // Behind only those that are clearly better.
  std::optional<Seconds> recovery;
  bool can_use_default = true;           // False if fdatasync was shown to do nothing.
  std::vector<AdvisedSetting> settings;  // Those that its report advises, but for the method.
  std::optional<unsigned> server_major;
  std::optional<ScanHost> scans;
  std::optional<Micros> read_time;
  std::optional<double> reads_per_second;  // At the fastest depth.
};

struct UnreadFile {
  std::string file;
  std::string error;
};

struct FleetAdvice {
  std::optional<SyncMethod> wal_sync_method;
  std::string reason;
  std::vector<AdvisedSetting> settings;  // Beside the method: those that suit every host.
  std::optional<unsigned> server_major;  // If all hosts have the same.
  std::optional<std::string> with_version;
};

// Of the hosts that passed, the one with the highest capacity.
struct BestHost {
  std::string host;
  std::string file;
  std::vector<std::string> may_hold_as_much;
};

struct Fleet {
  std::string kind = "summary";
  unsigned schema_version = kSchemaVersion;
  bool passed = false;
  FleetAdvice recommendation;
  std::vector<Member> hosts;  // Failures first, then those that stand out, then by rank.
  std::vector<UnreadFile> unread;
  std::vector<Finding> findings;
  std::optional<BestHost> best;
};

}  // namespace walprobe
