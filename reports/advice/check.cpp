#include "reports/advice/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "experiment/load.hpp"
#include "reports/model/queries.hpp"

namespace walprobe::advice {
namespace {

LimitStatus pass_if(bool met) { return met ? LimitStatus::pass : LimitStatus::fail; }

LimitResult unmeasured_limit(const std::string& name, double allowed, bool is_rate,
                             const std::string& why) {
  return {.name = name,
          .measured = "not measured",
          .allowed = (is_rate ? "at least " : "at most ") + describe_value(allowed, is_rate),
          .note = why,
          .allowed_value = allowed,
          .unit = is_rate ? "per_second" : "us"};
}

// Makes this the limit's figure, if it is worse than the one so far.
void weigh(const Figure& figure, const std::string& note, LimitResult& limit) {
  const bool is_rate = figure.is_rate();
  const double value = *figure.value;
  if (limit.measured_value &&
      (is_rate ? value >= limit.measured_value : value <= limit.measured_value))
    return;
  limit.measured_value = value;
  limit.measured = describe_value(value, is_rate);
  limit.status = pass_if(is_rate ? value >= limit.allowed_value : value <= limit.allowed_value);
  limit.note = note;
}

// A row without the figure may have been the worst, so it leaves the limit unmeasured.
LimitResult worst_at_fixed_rate(const std::vector<Figure>& figures, const std::string& name,
                                Quantity quantity, Micros most) {
  LimitResult limit = unmeasured_limit(name, most.count(), false, "needs the `load` probe");
  std::optional<std::string> gap;
  for (const Figure& figure : figures) {
    if (figure.quantity != quantity) continue;
    if (figure.value) weigh(figure, "worst under load: " + figure.load, limit);
    if (!figure.value)
      gap = figure.load + ": " + figure.outcome.reason.value_or("too few samples; raise --time");
  }
  return gap && limit.status != LimitStatus::fail
             ? unmeasured_limit(name, most.count(), false, *gap)
             : limit;
}

LimitResult stall_limit(const Report& report, const std::vector<Figure>& figures, Micros most) {
  const LimitResult of_load = worst_at_fixed_rate(figures, "max_stall", Quantity::commit_max, most);
  LimitResult limit = of_load;
  for (const Figure& figure : figures) {
    if (figure.quantity != Quantity::slowest_commit || !figure.value) continue;
    // That a method nobody will use is slow is no fault of the disk. That it stalled is.
    const bool in_use = figure.method == report.recommendation.wal_sync_method;
    if (in_use || experiment::is_stall(Micros(*figure.value),
                                       figure.latency->p50.value_or(Micros(*figure.value))))
      weigh(figure, "worst at full speed: " + figure.label(), limit);
  }
  for (const Stall& stall : report.run ? report.run->stalls : std::vector<Stall>{}) {
    if (stall.duration.count() >= limit.measured_value) limit.measured_value.reset();
    weigh({.quantity = Quantity::slowest_commit, .value = stall.duration.count()},
          fmt::format("at {}, in the {} probe", stall.started_at, stall.probe), limit);
  }
  return of_load.status == LimitStatus::not_measured && limit.passed() ? of_load : limit;
}

LimitResult commits_limit(const Report& report, const std::vector<Figure>& figures, double least) {
  const auto method = report.recommendation.wal_sync_method;
  LimitResult limit = unmeasured_limit(
      "min_commits", least, true,
      method ? "needs the `methods` probe with 1 client" : "no method is recommended");
  for (const Figure* rate : deciding_rates(report, figures)) {
    if (rate->method != method || rate->workload->clients != 1) continue;
    weigh(*rate, rate->name, limit);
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
  const std::vector<Figure> figures = figures_of(report);
  auto& limits = result.limits;
  if (!cuts.empty()) limits.push_back(powercut_limit(report, cuts));
  limits.push_back(durability_limit(report.durability, policy.min_durability,
                                    !cuts.empty() && limits.front().passed()));
  if (policy.max_p99)
    limits.push_back(
        worst_at_fixed_rate(figures, "max_p99", Quantity::commit_p99, *policy.max_p99));
  if (policy.max_stall) limits.push_back(stall_limit(report, figures, *policy.max_stall));
  if (policy.min_commits) limits.push_back(commits_limit(report, figures, *policy.min_commits));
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
