#include "reports/advice/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/advice/contest.hpp"

namespace walprobe::advice {
namespace {

LimitStatus pass_if(bool met) { return met ? LimitStatus::pass : LimitStatus::fail; }

void raise_to(std::optional<Micros> time, const std::string& where, LimitResult& limit) {
  if (!time || time->count() <= limit.measured_value) return;
  limit.measured_value = time->count();
  limit.measured = format_duration(*time);
  limit.status = pass_if(limit.measured_value <= limit.allowed_value);
  limit.note = where;
}

// A row without the figure may have been the worst, so it leaves the limit unmeasured.
LimitResult load_limit(const Report& report, const std::string& limit_name,
                       std::optional<Micros> Latency::* figure, Micros most) {
  const LimitResult unmeasured{.name = limit_name,
                               .measured = "not measured",
                               .allowed = "at most " + format_duration(most),
                               .note = "needs the `load` probe",
                               .allowed_value = most.count(),
                               .unit = "us"};
  const LoadResult* load = if_ok(report.probes.load);
  LimitResult limit = unmeasured;
  if (load == nullptr) return limit;
  std::optional<std::string> gap;
  for (const LoadRow& row : load->results) {
    if (row.outcome.ok() && row.latency.*figure) {
      raise_to(row.latency.*figure, "worst under load: " + name(row.load), limit);
    } else {
      gap = name(row.load) + ": " + row.outcome.reason.value_or("too few samples; raise --time");
    }
  }
  if (!gap || limit.status == LimitStatus::fail) return limit;
  limit = unmeasured;
  limit.note = *gap;
  return limit;
}

LimitResult stall_limit(const Report& report, Micros most) {
  LimitResult limit = load_limit(report, "max_stall", &Latency::max, most);
  if (limit.status == LimitStatus::not_measured) return limit;
  for (const MethodRow& row : deciding_rows(report)) {
    if (row.method == report.recommendation.wal_sync_method)
      raise_to(row.latency.max, "worst at full speed: " + describe(row.workload), limit);
  }
  if (const SustainedResult* sustained = if_ok(report.probes.sustained))
    raise_to(sustained->latency.max, "worst in the `sustained` probe", limit);
  return limit;
}

LimitResult commits_limit(const Report& report, double least) {
  LimitResult limit{.name = "min_commits",
                    .measured = "not measured",
                    .allowed = "at least " + format_number(least) + "/s",
                    .note = "needs the `methods` probe with 1 client",
                    .allowed_value = least,
                    .unit = "per_second"};
  const auto method = report.recommendation.wal_sync_method;
  if (!method) limit.note = "no method is recommended";
  for (const MethodRow& row : deciding_rows(report)) {
    if (row.method != method || row.workload.clients != 1) continue;
    limit.measured_value = row.commits.per_second;
    limit.measured = format_number(*row.commits.per_second) + "/s";
    limit.status = pass_if(*row.commits.per_second >= least);
    limit.note = name(row.method) + ", " + describe(row.workload);
    break;
  }
  return limit;
}

// Why a cut says nothing of this report's device, if it does not.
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
  if (differ(&Device::firmware)) return "the drive had other firmware then";
  if (differ(&Device::write_cache)) return "the cache mode was another then";
  return std::nullopt;
}

LimitResult powercut_limit(const Report& report, const std::vector<PowercutResult>& cuts) {
  LimitResult limit{.name = "powercut", .status = LimitStatus::fail, .allowed = "all survived"};
  std::set<std::string> runs;
  std::set<std::string> methods;
  for (const PowercutResult& cut : cuts) {
    if (const auto why = other_device(report, cut.run)) {
      limit.measured = "another device";
      limit.note = "a cut does not count: " + *why;
      return limit;
    }
    if (cut.result != PowercutOutcome::survived || cut.commits_lost > 0 ||
        cut.commits_acknowledged == 0) {
      limit.measured =
          cut.result == PowercutOutcome::lost || cut.commits_lost > 0 ? "lost data" : "no cut";
      limit.note = cut.reasons.empty() ? "" : cut.reasons.front();
      return limit;
    }
    runs.insert(cut.run.id);
    methods.insert(name(cut.run.method));
  }
  limit.status = LimitStatus::pass;
  limit.measured = fmt::format("{} survived", runs.size());
  limit.note = "under " + join(methods, ", ") +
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
    limit.note = "by its power cuts; timing alone gave " + name(durability.verdict);
  } else if (!limit.passed() && !durability.evidence.empty()) {
    limit.note = durability.evidence.front();
  }
  return limit;
}

LimitResult critical_limit(const std::vector<Finding>& findings) {
  std::vector<std::string> codes;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::critical) codes.push_back(finding.code);
  }
  return {"critical_findings", pass_if(codes.empty()), std::to_string(codes.size()), "0",
          join(codes, ", ")};
}

}  // namespace

// docs/gate.md gives the reason for each.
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
  limits.push_back(durability_limit(report.durability, policy.min_durability,
                                    !cuts.empty() && limits.front().passed()));
  if (policy.max_p99)
    limits.push_back(load_limit(report, "max_p99", &Latency::p99, *policy.max_p99));
  if (policy.max_stall) limits.push_back(stall_limit(report, *policy.max_stall));
  if (policy.min_commits) limits.push_back(commits_limit(report, *policy.min_commits));
  limits.push_back(critical_limit(report.findings));
  limits.push_back({"complete", pass_if(report.complete),
                    report.complete ? "complete" : "incomplete", "complete"});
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

}  // namespace walprobe::advice
