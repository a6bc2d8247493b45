#include "cli/dry_run.hpp"

#include "reports/formats/document.hpp"
#include "reports/model/json.hpp"

namespace walprobe::cli {
namespace {

struct PlanStep {
  std::string name;
  Seconds time{};
  Outcome outcome;

  void fields(auto& field) {
    field("name", name);
    field("time_seconds", time);
    outcome.fields(field);
  }
};

struct PlanSummary {
  std::string kind = "plan";
  unsigned schema_version = kSchemaVersion;
  Target target;
  Seconds time{};
  std::uint64_t space_bytes = 0;
  std::optional<ErasedRegion> erased;
  std::uint64_t most_written_bytes = 0;
  std::vector<PlanStep> probes;
  RunOptions options;
  Settings settings;

  void fields(auto& field) {
    field("kind", kind);
    field("schema_version", schema_version);
    field("target", target);
    field("time_seconds", time);
    field("space_bytes", space_bytes);
    field("erased_region", erased);
    field("most_written_bytes", most_written_bytes);
    field("probes", probes);
    field("options", options);
    field("settings", settings);
  }
};

formats::Document plan_document(const PlanSummary& plan) {
  formats::Table table{{{"probe", formats::Align::left}, {"time"}}};
  std::vector<std::string> notes;
  for (const PlanStep& step : plan.probes) {
    table.rows.push_back({step.name, step.outcome.ok() ? format_duration(step.time) : "skipped"});
    if (step.outcome.reason) notes.push_back(step.name + ": " + *step.outcome.reason);
  }
  return {.title = plan.target.path,
          .subtitle = "dry run: nothing was written",
          .answer = {{"Time", format_duration(plan.time), "less if the answer is clear early"},
                     {"Space", format_size(plan.space_bytes),
                      plan.erased ? "overwritten for good: " + describe(*plan.erased)
                                  : "at most, in a new private directory that is removed"},
                     {"Written", format_size(plan.most_written_bytes),
                      "at most; most disks manage far less in that time"}},
          .sections = {{"Probes", {table}, notes}}};
}

}  // namespace

std::string describe_plan(const probes::Plan& plan, formats::Format format, formats::Style style) {
  const RunOptions& options = plan.run.options;
  PlanSummary summary{.target = plan.target,
                      .time = options.time,
                      .space_bytes = probes::scratch_space(plan.run),
                      .erased = plan.run.erased,
                      .options = options,
                      .settings = plan.run.settings};
  for (const probes::PlannedProbe& planned : plan.probes) {
    summary.probes.push_back({std::string(planned.probe->name), planned.time,
                              planned.missing ? skipped(*planned.missing) : Outcome{}});
    // Each probe also makes its files.
    if (!planned.missing)
      summary.most_written_bytes +=
          probes::write_limit(options, planned.time) + summary.space_bytes;
  }
  return format == formats::Format::json ? codec::write_json(summary)
                                         : formats::draw(plan_document(summary), format, style);
}

}  // namespace walprobe::cli
