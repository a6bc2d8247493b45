// The keys of the documents that are not reports: those of other commands, and of `run --dry-run`.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(LimitResult& result, FieldList& field) {
  field.shared_name = "limit";
  field.required("name", result.name,
                 "The policy's key. A limit on one row is named like `max_p99_idle`");
  field.required("status", result.status, "Met, missed or unproven. Only `pass` passes");
  field("measured", result.measured, "In words");
  field("allowed", result.allowed, "In words");
  field("measured_value", result.measured_value, "For a limit on a figure");
  field("allowed_value", result.allowed_value);
  field("unit", result.unit, "`us`, `per_second` or `times`");
  field("note", result.note);
  field.since(2, "too_close", result.too_close,
              "Whether the limit lies within the figure's noise. The figure still decides");
  field.since(3, "too_few_samples", result.too_few_samples,
              "Whether a longer run would have measured it");
  field.since(4, "proof", result.proof, "If the limit is unproven, what would prove it");
}

void list_keys(Check& check, FieldList& field) {
  field.required("kind", check.kind, "Always `check`");
  field.required("schema_version", check.schema_version);
  field.required("passed", check.passed);
  field("host", check.host);
  field("path", check.path);
  field("default_policy", check.default_policy, "Whether the limits were the default ones");
  field("limits", check.limits);
}

void list_keys(StackChange& change, FieldList& field) {
  field("what", change.what, "Such as the firmware, or a setting");
  field("old", change.before);
  field("new", change.after);
}

void list_keys(FigureChange& change, FieldList& field) {
  field("probe", change.probe);
  field("name", change.name);
  field("unit", change.unit, "`us` or `per_second`");
  field("old", change.before);
  field("new", change.after);
  field("ratio", change.ratio, "`new` over `old`");
  field("noise_ratio", change.noise_ratio,
        "How far apart, as a factor, two runs on one disk may be");
  field("decides", change.decides, "Whether it can fail the comparison");
  field("change", change.shift, "Only `regression` fails");
  field.since(2, "other_io", change.other_io,
              "Whether other programs were using the disk in either run");
}

void list_keys(Comparison& comparison, FieldList& field) {
  field.required("kind", comparison.kind, "Always `compare`");
  field.required("schema_version", comparison.schema_version);
  field.required("passed", comparison.passed);
  field("tolerance_fraction", comparison.tolerance);
  field("host", comparison.host, "Of the new report, as is `path`");
  field("path", comparison.path);
  field("changes", comparison.changes, "What differs in the stack and the settings");
  field("figures", comparison.figures);
  field("not_compared", comparison.not_compared, "Figures that only one report has");
  field("findings", comparison.findings, "A critical one fails the comparison");
  field.since(2, "conclusion", comparison.conclusion, "In one sentence");
}

void list_keys(Member& member, FieldList& field) {
  field("host", member.host);
  field("path", member.path);
  field("file", member.file);
  field("passed", member.passed);
  field("durability", member.verdict);
  field("wal_sync_method", member.method);
  field("model", member.model);
  field("firmware", member.firmware);
  field("write_cache", member.write_cache);
  field("filesystem", member.filesystem);
  field("commits_per_second", member.commits_per_second,
        "Under `fdatasync`, with the fewest clients");
  field("commits_workload", member.commits_workload, "Hosts are compared only where this is equal");
  field("p99_us", member.p99, "The worst at a fixed rate");
  field("p99_workload", member.p99_workload);
  field("stands_out", member.stands_out, "How it differs from hosts with the same drive model");
  field("limits", member.limits);
  field.since(2, "capacity_per_second", member.capacity, "0 if no rate met the target");
  field.since(2, "capacity_at_least", member.capacity_at_least,
              "Whether the test ended before it reached the disk's limit");
  field.since(2, "capacity_workload", member.capacity_workload);
  field.since(2, "limited_by", member.limited_by);
  field.since(2, "rank", member.rank, "By capacity. Null unless every host ran the same test");
  field.since(2, "capacity_ci95", member.capacity_ci95);
  field.since(2, "best_possible_rank", member.best_possible_rank,
              "Only disks that are clearly better rank above this one");
  field.since(3, "recovery_seconds", member.recovery, "The predicted restart after a crash");
  field.since(4, "capacity_unproven", member.capacity_unproven,
              "Why the capacity cannot be relied on, if so");
  field.since(4, "read_us", member.read_time, "The mean time of one cold read");
  field.since(4, "reads_per_second", member.reads_per_second, "Cold, at the fastest depth");
}

void list_keys(UnreadFile& file, FieldList& field) {
  field("file", file.file);
  field("error", file.error);
}

void list_keys(FleetAdvice& advice, FieldList& field) {
  field("wal_sync_method", advice.wal_sync_method);
  field("reason", advice.reason);
  field.since(4, "settings", advice.settings,
              "The other settings, where one value suits every host");
  field.since(4, "server_major", advice.server_major,
              "The major version that they are for. If null, each of 14 to 19 takes them");
  field.since(4, "with_version", advice.with_version, "What `--pg-version` would add, in words");
}

void list_keys(BestHost& best, FieldList& field) {
  field("host", best.host);
  field("file", best.file);
  field("may_hold_as_much", best.may_hold_as_much, "Hosts that are not clearly behind it");
}

void list_keys(Fleet& fleet, FieldList& field) {
  field.required("kind", fleet.kind, "Always `summary`");
  field.required("schema_version", fleet.schema_version);
  field.required("passed", fleet.passed);
  field("recommendation", fleet.recommendation, "One method for all hosts");
  field("hosts", fleet.hosts, "Failures first, then those that stand out, then by rank");
  field("unread", fleet.unread, "Files that could not be read");
  field("findings", fleet.findings);
  field("best", fleet.best, "Of the hosts that passed, the one with the highest capacity");
}

void list_keys(PowercutRun& run, FieldList& field) {
  field.required("id", run.id);
  field("started_at", run.started_at);
  field.required("host", run.host);
  field("boot_id", run.boot_id);
  field.required("target", run.target);
  field.required("method", run.method);
  field("direct", run.direct);
  field.required("clients", run.clients);
  field("settings", run.settings);
}

void list_keys(PowercutResult& result, FieldList& field) {
  field.required("kind", result.kind, "Always `powercut`");
  field.required("schema_version", result.schema_version);
  field("tool", result.tool, "The walprobe that verified");
  field.required("result", result.result);
  field("cut", result.cut, "What was seen to lose its power");
  field.required("run", result.run, "That of `powercut write`");
  field.required("commits_acknowledged", result.commits_acknowledged);
  field.required("commits_recovered", result.commits_recovered);
  field.required("commits_lost", result.commits_lost);
  field("work_lost_seconds", result.work_lost,
        "From the first lost commit to the last acknowledged");
  field("pages_repaired", result.pages_repaired,
        "Restored from the log. These three are null if recovery could not start");
  field("pages_torn", result.pages_torn, "Beyond repair");
  field("pages_stale", result.pages_stale, "Missing a committed change");
  field("reasons", result.reasons);
  field("hint", result.hint, "The next step");
}

void list_keys(LogHeader& header, FieldList& field) {
  field.required("kind", header.kind);
  field.required("schema_version", header.schema_version);
  field.required("run", header.run);
}

void list_keys(PlanStep& step, FieldList& field) {
  field("name", step.name);
  field("time_seconds", step.time);
  list_keys(step.outcome, field);
}

void list_keys(PlanSummary& summary, FieldList& field) {
  field("kind", summary.kind);
  field("schema_version", summary.schema_version);
  field("target", summary.target);
  field("time_seconds", summary.time);
  field("space_bytes", summary.space_bytes);
  field("erased_region", summary.erased);
  field("most_written_bytes", summary.most_written_bytes);
  field("probes", summary.probes);
  field("options", summary.options);
  field("settings", summary.settings);
  field.since(2, "live_servers", summary.live_servers);
}

void list_keys(ListedProbe& probe, FieldList& field) {
  field("name", probe.name);
  field("default", probe.by_default);
  field("time_seconds", probe.time);
  field("question", probe.question);
}

void list_keys(ProbeList& list, FieldList& field) {
  field("kind", list.kind);
  field("schema_version", list.schema_version);
  field("probes", list.probes);
}

}  // namespace walprobe::codec
