// All that a run found. docs/report.md describes each key.
#pragma once

#include "base/host.hpp"
#include "base/version.hpp"
#include "device/target.hpp"
#include "experiment/stall.hpp"
#include "postgres/existing_cluster.hpp"
#include "reports/model/commands/check.hpp"
#include "reports/model/commands/workload_file.hpp"
#include "reports/model/options.hpp"
#include "reports/model/probes.hpp"
#include "wal/settings.hpp"

namespace walprobe {

enum class Confidence { clear, tie, inconclusive };
constexpr auto names_of(Confidence) { return names("clear", "tie", "inconclusive"); }

enum class Basis { engine, postgres, imported };
constexpr auto names_of(Basis) { return names("engine", "postgres", "imported"); }

// A setting that tuners guess, and why walprobe gives no value for it.
struct LeftAlone {
  std::string name;
  std::string reason;
};

struct Recommendation {
  std::optional<SyncMethod> wal_sync_method;
  Confidence confidence = Confidence::inconclusive;
  Basis basis = Basis::engine;
  std::vector<std::string> reasons;  // The first is short enough for a headline.
  std::vector<AdvisedSetting> settings;
  std::optional<unsigned> server_major;
  std::optional<std::string> with_version;  // What naming a version would add.
  std::vector<LeftAlone> not_advised;
};

// From worst to best.
enum class Verdict { unsafe, suspect, unverified, consistent };
constexpr auto names_of(Verdict) { return names("unsafe", "suspect", "unverified", "consistent"); }

struct Durability {
  Verdict verdict = Verdict::unverified;
  std::vector<std::string> evidence;  // The first is short enough for a headline.
};

// etcd's FAQ asks for a p99 of the WAL's sync under this.
constexpr Micros kEtcdSyncP99 = 10ms;

// Where the time of a sync lies among the published ones. It never bears on the verdict.
struct SyncRange {
  Micros sync_time{};
  std::vector<std::string> usual_for;    // The kinds of device whose range holds it.
  std::optional<bool> usual_for_device;  // Null unless the kind of device was seen.
  std::optional<bool> meets_etcd;        // Null without a p99.
  std::string summary;
  std::optional<Micros> p99;
};

// When and how the report was made. Absent from an imported one.
struct RunRecord {
  std::string started_at;
  Seconds duration{};
  std::uint64_t seed = 0;
  std::uint64_t bytes_written = 0;
  std::optional<double> other_cpu;  // The share of all processor time that went to other programs.
  RunOptions options;
  Settings settings;
  std::optional<ErasedRegion> erased;
  std::optional<ExistingCluster> cluster;  // With --settings-from.
  std::optional<WorkloadFile> workload;    // With --workload.
  bool postgres_installed = false;
  std::optional<int> interrupted_by;  // A signal's number.
  std::optional<std::string> error;   // What ended the run early, if not a signal.
  std::optional<std::string> cure;    // For an error that is not the disk's.
  std::vector<Stall> stalls;
  Seconds paused{};                       // For how long walprobe itself was not running.
  std::vector<std::string> live_servers;  // Their directories on the same drives.
  std::vector<std::string> rebuilding;    // RAID arrays, as "md0 (recover)".
  std::vector<DeviceUse> device_use;
  std::optional<OtherIo> other_io;  // From the advice.
};

struct Report {
  std::string kind = "report";
  unsigned schema_version = kSchemaVersion;
  Tool tool;
  bool complete = true;
  Host host;
  std::optional<RunRecord> run;
  Target target;
  std::optional<Target> data_target;  // With --data-dir.
  Recommendation recommendation;
  Durability durability;
  std::vector<Finding> findings;
  Probes probes;
  std::optional<SyncRange> sync_range;
  std::optional<Check> check;  // Against the limits that the run was given, if any.
};

}  // namespace walprobe
