#include "reports/advice/gate/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/model/report_lookups.hpp"

namespace walprobe::advice {
namespace {

// Why a power cut does not apply to this report's device. Null if it does apply.
std::optional<std::string> other_device(const Report& report, const PowercutRun& cut) {
  const Target& ours = report.target;
  const Target& theirs = cut.target;
  const auto differ = [&](auto property) {
    return leaf_values(ours, property) != leaf_values(theirs, property);
  };
  // Machines cloned from one image share a file system's UUID, and often their serial numbers too.
  if (report.host.name != cut.host.name) return "it was made on host " + cut.host.name;
  const bool same_place = ours.filesystem.source
                              ? ours.filesystem.source == theirs.filesystem.source &&
                                    ours.filesystem.mount_point == theirs.filesystem.mount_point
                              : ours.path == theirs.path;
  if (ours.identity != theirs.identity || ours.filesystem.type != theirs.filesystem.type ||
      differ(&Device::serial) || differ(&Device::model) || (!ours.identity && !same_place)) {
    return "it was made on another file system or drive, at " + theirs.path;
  }
  if (differ(&Device::firmware)) return "the drive's firmware was different at the time";
  if (differ(&Device::write_cache)) return "the write cache mode was different at the time";
  return std::nullopt;
}

LimitResult powercut_limit(const Report& report, const std::vector<PowercutResult>& cuts) {
  LimitResult limit{.name = "powercut", .status = LimitStatus::missed, .allowed = "all survived"};
  std::set<std::string> runs;
  std::set<std::string> other_methods;
  const SyncMethod method = report.recommendation.wal_sync_method.value_or(
      report.run ? report.run->settings.wal_sync_method : SyncMethod::fdatasync);
  const bool direct = report.run && opens_direct(report.run->settings, method);
  for (const PowercutResult& cut : cuts) {
    if (const auto why = other_device(report, cut.run)) {
      limit.measured = "another device";
      limit.note = "a power cut does not count: " + *why;
      return limit;
    }
    if (cut.result != PowercutOutcome::survived || cut.commits_lost > 0 ||
        cut.commits_acknowledged == 0) {
      limit.measured =
          cut.result == PowercutOutcome::lost || cut.commits_lost > 0 ? "lost data" : "no cut";
      limit.note = cut.reasons.empty() ? "" : cut.reasons.front();
      return limit;
    }
    // Each method sends the drive different commands, so a cut tests only the method it used.
    if (cut.run.method == method && cut.run.direct == direct) {
      runs.insert(cut.run.id);
    } else {
      other_methods.insert(method_name(name(cut.run.method), cut.run.direct));
    }
  }
  if (runs.empty()) {
    limit.measured = "another method";
    limit.note = fmt::format(
        "the power cuts tested {}, but the report is for {}; repeat them with --method {}{}",
        join(other_methods, ", "), method_name(name(method), direct), name(method),
        direct ? " -c debug_io_direct=wal" : "");
    return limit;
  }
  limit.status = LimitStatus::met;
  limit.measured = fmt::format("{} survived", runs.size());
  limit.note = "under " + name(method) +
               (runs.size() == 1 ? "; one cut is weak evidence, so repeat it" : "");
  return limit;
}

LimitResult durability_limit(const Durability& durability, std::optional<Verdict> asked,
                             bool survived_cuts) {
  const Verdict least = std::max(asked.value_or(Verdict::suspect), Verdict::suspect);
  const bool lifted = survived_cuts && durability.verdict != Verdict::unsafe &&
                      durability.verdict != Verdict::consistent;
  const Verdict verdict = lifted ? Verdict::consistent : durability.verdict;
  LimitResult limit{"min_durability", pass_if(verdict >= least), name(verdict),
                    least == Verdict::suspect ? "not unsafe" : "at least " + name(least)};
  if (lifted) {
    limit.note = "based on the power cuts; timing alone gave " + name(durability.verdict);
  } else if (!limit.passed() && !durability.evidence.empty()) {
    limit.note = durability.evidence.front();
  }
  return limit;
}

// A watch never commits at full speed, and a passive watch never commits at all.
Policy default_for(const Report& report) {
  Policy policy = default_policy();
  const std::vector<Figure> figures = figures_of(report);
  if (std::ranges::none_of(figures, &Figure::watched)) return policy;
  policy.min_commits.reset();
  if (std::ranges::count(figures, Quantity::commit_p99, &Figure::quantity) == 0)
    policy.max_p99.reset();
  return policy;
}

// `speed_excused` ignores faster_than_platter: a battery-backed controller causes that finding too,
// and the durability limit already covers the doubt.
LimitResult critical_limit(const std::vector<Finding>& findings, bool speed_excused) {
  std::vector<std::string> codes;
  for (const Finding& finding : findings) {
    if (speed_excused && finding.code == "faster_than_platter") continue;
    if (finding.severity == Severity::critical) codes.push_back(finding.code);
  }
  return {"critical_findings", pass_if(codes.empty()), std::to_string(codes.size()), "0",
          join(codes, ", ")};
}

// An import, a watch, a raw device and the reports of earlier releases have no such result.
void add_cluster_limit(const Report& report, std::vector<LimitResult>& limits) {
  const std::optional<bool> holds = holds_a_cluster(report);
  if (!holds) return;
  const FilesystemCheck* obstacle = first_obstacle(report);
  limits.push_back({"holds_a_cluster", pass_if(*holds), *holds ? "yes" : "no", "yes",
                    obstacle != nullptr ? obstacle->detail : ""});
}

}  // namespace

// docs/gate.md gives the reason for each limit.
Policy default_policy() {
  return {
      .max_p99 = 100ms, .max_stall = 1s, .min_commits = 50, .min_durability = Verdict::unverified};
}

Check check(const Report& report, const Policy& policy, const std::vector<PowercutResult>& cuts) {
  Check result{.host = report.host.name,
               .path = report.target.path,
               .default_policy = policy == default_policy()};

  auto& limits = result.limits;
  if (!cuts.empty()) limits.push_back(powercut_limit(report, cuts));
  const bool survived = !cuts.empty() && limits.front().passed();
  limits.push_back(durability_limit(report.durability, policy.min_durability, survived));
  for (LimitResult& limit :
       figure_limits(report, result.default_policy ? default_for(report) : policy))
    limits.push_back(std::move(limit));
  limits.push_back(
      critical_limit(report.findings, survived || policy.min_durability == Verdict::suspect));
  const bool complete = report.complete && !lacks_a_planned_probe(report);
  limits.push_back(
      {"complete", pass_if(complete), complete ? "complete" : "incomplete", "complete"});
  add_cluster_limit(report, limits);
  result.passed = std::ranges::all_of(limits, &LimitResult::passed);
  return result;
}

std::string leaf_values(const Target& target, std::optional<std::string> Device::* property) {
  std::set<std::string> values;
  for (const Device& device : target.devices) {
    if (device.leaf && device.*property) values.insert(*(device.*property));
  }
  return join(values, ", ");
}

bool leaves_doubt(const Probes& probes, const Policy& policy) {
  if (policy.empty()) return false;
  return std::ranges::any_of(
      figure_limits({.probes = probes}, policy),
      [](const LimitResult& limit) { return limit.too_close || limit.too_few_samples; });
}

}  // namespace walprobe::advice
