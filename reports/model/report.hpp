// All that a run found. docs/report.md describes each key.
#pragma once

#include "reports/model/cache.hpp"
#include "reports/model/existing_cluster.hpp"
#include "reports/model/fio.hpp"
#include "reports/model/load.hpp"
#include "reports/model/methods.hpp"
#include "reports/model/options.hpp"
#include "reports/model/postgres.hpp"
#include "reports/model/rotation.hpp"
#include "reports/model/settings.hpp"
#include "reports/model/target.hpp"
#include "reports/model/tuning.hpp"

namespace walprobe {

constexpr unsigned kSchemaVersion = 1;

enum class Confidence { clear, tie, inconclusive };
constexpr auto names_of(Confidence) { return names("clear", "tie", "inconclusive"); }

enum class Basis { engine, postgres, imported };
constexpr auto names_of(Basis) { return names("engine", "postgres", "imported"); }

struct AdvisedSetting {
  std::string name;
  std::string value;
  std::string reason;
  // With --settings-from.
  std::optional<std::string> current;
  std::optional<Activation> needs;

  void fields(auto& field) {
    field.required("name", name);
    field.required("value", value);
    field("reason", reason);
    field.if_present("current", current);
    field.if_present("needs", needs);
  }
};

struct Recommendation {
  std::optional<SyncMethod> wal_sync_method;
  Confidence confidence = Confidence::inconclusive;
  Basis basis = Basis::engine;
  std::vector<std::string> reasons;  // The first is short enough for a headline.
  std::vector<AdvisedSetting> settings;

  void fields(auto& field) {
    field.required("wal_sync_method", wal_sync_method);
    field("confidence", confidence);
    field("basis", basis);
    field("reasons", reasons);
    field("settings", settings);
  }
};

// From worst to best.
enum class Verdict { unsafe, suspect, unverified, consistent };
constexpr auto names_of(Verdict) { return names("unsafe", "suspect", "unverified", "consistent"); }

struct Durability {
  Verdict verdict = Verdict::unverified;
  std::vector<std::string> evidence;  // The first is short enough for a headline.

  void fields(auto& field) {
    field.required("verdict", verdict);
    field("evidence", evidence);
  }
};

enum class Severity { info, warning, critical };
constexpr auto names_of(Severity) { return names("info", "warning", "critical"); }

struct Finding {
  std::string code;
  Severity severity = Severity::info;
  std::string message;
  std::string hint;

  void fields(auto& field) {
    field.required("code", code);
    field.required("severity", severity);
    field("message", message);
    field("hint", hint);
  }
};

// Those that were not asked for are absent.
struct Probes {
  std::optional<MethodsResult> methods;
  std::optional<SizesResult> sizes;
  std::optional<AlignmentResult> alignment;
  std::optional<CacheResult> cache;
  std::optional<LoadResult> load;
  std::optional<PostgresResult> postgres;
  std::optional<FioResult> fio;
  std::optional<WriterResult> writer;
  std::optional<InsertionResult> insertion;
  std::optional<CheckpointResult> checkpoint;
  std::optional<SustainedResult> sustained;
  std::optional<RotationResult> rotation;

  void fields(auto& field) {
    field.if_present("methods", methods);
    field.if_present("sizes", sizes);
    field.if_present("alignment", alignment);
    field.if_present("cache", cache);
    field.if_present("load", load);
    field.if_present("postgres", postgres);
    field.if_present("fio", fio);
    field.if_present("writer", writer);
    field.if_present("insertion", insertion);
    field.if_present("checkpoint", checkpoint);
    field.if_present("sustained", sustained);
    field.if_present("rotation", rotation);
  }
};

struct Tool {
  std::string name = "walprobe";
  std::string version;

  void fields(auto& field) {
    field("name", name);
    field("version", version);
  }
};

struct Host {
  std::string name;
  std::string kernel;
  std::optional<unsigned> cpus;

  void fields(auto& field) {
    field("name", name);
    field("kernel", kernel);
    field("cpus", cpus);
  }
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
  bool postgres_installed = false;
  std::optional<int> interrupted_by;  // A signal's number.
  std::optional<std::string> error;   // What ended the run early, if not a signal.

  void fields(auto& field) {
    field("started_at", started_at);
    field("duration_seconds", duration);
    field("seed", seed);
    field("bytes_written", bytes_written);
    field("other_cpu_fraction", other_cpu);
    field("options", options);
    field("settings", settings);
    field("erased_region", erased);
    field.if_present("cluster", cluster);
    field("postgres_installed", postgres_installed);
    field("interrupted_by_signal", interrupted_by);
    field("error", error);
  }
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

  void fields(auto& field) {
    field.required("kind", kind);
    field.required("schema_version", schema_version);
    field.required("tool", tool);
    field.required("complete", complete);
    field.required("host", host);
    field("run", run);
    field.required("target", target);
    field("data_target", data_target);
    field.required("recommendation", recommendation);
    field.required("durability", durability);
    field.required("findings", findings);
    field.required("probes", probes);
  }
};

// A probe's result if it ran to its end, or else null.
template <class Result>
const Result* if_ok(const std::optional<Result>& result) {
  return result && result->outcome.ok() ? &*result : nullptr;
}

}  // namespace walprobe
