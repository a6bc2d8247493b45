#include "cli/running/dry_run.hpp"

#include "reports/advice/rules.hpp"
#include "reports/formats/drawing/document.hpp"
#include "reports/json/json.hpp"

namespace walprobe::cli {
namespace {

formats::Document plan_document(const PlanSummary& plan) {
  formats::Table table{{{"probe", formats::Align::left}, {"time"}}};
  std::vector<std::string> notes;
  for (const PlanStep& step : plan.probes) {
    table.rows.push_back({step.name, !step.outcome.ok() ? "skipped"
                                     : step.time > 0s   ? format_duration(step.time)
                                                        : "a moment"});
    if (step.outcome.reason) notes.push_back(step.name + ": " + *step.outcome.reason);
  }
  formats::Document document{
      .title = plan.target.path,
      .subtitle = "dry run: nothing was written",
      .answer = {{"Time", format_duration(plan.time), "less if the answer is clear early"},
                 {"Space", format_size(plan.space_bytes),
                  plan.erased ? "permanently overwritten: " + describe(*plan.erased)
                              : "at most, in a scratch directory that is removed afterwards"},
                 {"Written", format_size(plan.most_written_bytes),
                  plan.options.max_write_bytes
                      ? "at most, with the scratch files, which --max-size limits"
                      : "at most; most disks write far less in this time"}},
      .sections = {{"Probes", {table}, notes}}};
  if (!plan.live_servers.empty())
    document.findings = {advice::live_server_finding(plan.live_servers)};
  return document;
}

}  // namespace

std::string describe_plan(const Plan& plan, formats::Format format, formats::Style style) {
  const RunOptions& options = plan.run.options;
  PlanSummary summary{.target = plan.target,
                      .time = options.time,
                      .space_bytes = scratch_space(plan.run),
                      .erased = plan.run.erased,
                      .options = options,
                      .settings = plan.run.settings,
                      .live_servers = plan.run.live_servers};
  if (summary.space_bytes < kLeastScratchBytes && !summary.erased)
    throw MeasureError("a run needs " + format_size(2 * kLeastScratchBytes) +
                       " free, of which it uses half; free some space");
  for (const PlannedProbe& planned : plan.probes) {
    summary.probes.push_back({std::string(planned.probe->name), planned.time,
                              planned.missing ? skipped(*planned.missing) : Outcome{}});
  }
  summary.most_written_bytes = most_written(plan, plan.probes.size(), summary.space_bytes);
  return format == formats::Format::json ? codec::write_json(summary)
                                         : formats::draw(plan_document(summary), format, style);
}

}  // namespace walprobe::cli
