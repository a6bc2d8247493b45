// What `powercut verify` found. docs/powercut.md describes each key.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe {

// What was tested, as the writer saw it before the cut. It travels in the acknowledgement log, so
// it is known even when the disk has lost everything.
struct PowercutRun {
  std::string id;
  std::string started_at;
  Host host;
  std::optional<std::string> boot_id;
  Target target;
  SyncMethod method = SyncMethod::fdatasync;
  bool direct = false;
  unsigned clients = 1;
  Settings settings;  // With the segment size that was used.

  void fields(auto& field) {
    field.required("id", id);
    field("started_at", started_at);
    field.required("host", host);
    field("boot_id", boot_id);
    field.required("target", target);
    field.required("method", method);
    field("direct", direct);
    field.required("clients", clients);
    field("settings", settings);
  }
};

// Only `survived` is a pass.
enum class PowercutOutcome { survived, lost, no_cut };
constexpr auto names_of(PowercutOutcome) { return names("survived", "lost", "no_cut"); }

// `host`: the boot id changed. `device`: the user said so, with --device-cut.
enum class CutKind { none, host, device };
constexpr auto names_of(CutKind) { return names("none", "host", "device"); }

struct PowercutResult {
  std::string kind = "powercut";
  unsigned schema_version = kSchemaVersion;
  Tool tool;
  PowercutOutcome result = PowercutOutcome::no_cut;
  CutKind cut = CutKind::none;
  PowercutRun run;

  std::uint64_t commits_acknowledged = 0;
  std::uint64_t commits_recovered = 0;  // Of those acknowledged.
  std::uint64_t commits_lost = 0;
  // From the first acknowledgement that did not hold to the last one given.
  Seconds work_lost{};
  // Null where recovery could not start. Torn pages that the log repaired are normal after a cut.
  std::optional<std::uint64_t> pages_repaired;
  std::optional<std::uint64_t> pages_torn;
  std::optional<std::uint64_t> pages_stale;

  std::vector<std::string> reasons;  // The first is short enough for a headline.
  std::string hint;

  void fields(auto& field) {
    field.required("kind", kind);
    field.required("schema_version", schema_version);
    field("tool", tool);
    field.required("result", result);
    field("cut", cut);
    field.required("run", run);
    field.required("commits_acknowledged", commits_acknowledged);
    field.required("commits_recovered", commits_recovered);
    field.required("commits_lost", commits_lost);
    field("work_lost_seconds", work_lost);
    field("pages_repaired", pages_repaired);
    field("pages_torn", pages_torn);
    field("pages_stale", pages_stale);
    field("reasons", reasons);
    field("hint", hint);
  }
};

}  // namespace walprobe
