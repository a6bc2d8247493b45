#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(ExistingCluster& cluster, FieldList& field) {
  field("data_directory", cluster.data_directory);
  field("read_by_version", cluster.read_by_version);
  field("settings", cluster.settings);
  field("wal_directory", cluster.wal_directory);
  field("wal_on_target", cluster.wal_on_target);
}

void list_keys(AdvisedSetting& setting, FieldList& field) {
  field.required("name", setting.name);
  field.required("value", setting.value);
  field("reason", setting.reason);
  field.if_present("current", setting.current);
  field.if_present("needs", setting.needs);
}

void list_keys(Recommendation& recommendation, FieldList& field) {
  field.required("wal_sync_method", recommendation.wal_sync_method);
  field("confidence", recommendation.confidence);
  field("basis", recommendation.basis);
  field("reasons", recommendation.reasons);
  field("settings", recommendation.settings);
}

void list_keys(Durability& durability, FieldList& field) {
  field.required("verdict", durability.verdict);
  field("evidence", durability.evidence);
}

void list_keys(Finding& finding, FieldList& field) {
  field.required("code", finding.code);
  field.required("severity", finding.severity);
  field("message", finding.message);
  field("hint", finding.hint);
}

void list_keys(Tool& tool, FieldList& field) {
  field("name", tool.name);
  field("version", tool.version);
}

void list_keys(Host& host, FieldList& field) {
  field("name", host.name);
  field("kernel", host.kernel);
  field("cpus", host.cpus);
}

void list_keys(Stall& stall, FieldList& field) {
  field("started_at", stall.started_at);
  field.required("duration_us", stall.duration);
  field("probe", stall.probe);
}

void list_keys(RunRecord& record, FieldList& field) {
  field("started_at", record.started_at);
  field("duration_seconds", record.duration);
  field("seed", record.seed);
  field("bytes_written", record.bytes_written);
  field("other_cpu_fraction", record.other_cpu);
  field("options", record.options);
  field("settings", record.settings);
  field("erased_region", record.erased);
  field.if_present("cluster", record.cluster);
  field("postgres_installed", record.postgres_installed);
  field("interrupted_by_signal", record.interrupted_by);
  field("error", record.error);
  field.added("cure", record.cure);
  field.added("stalls", record.stalls);
  field.added("paused_seconds", record.paused);
  field.added("workload", record.workload);
  field.added("live_servers", record.live_servers);
  field.added("rebuilding", record.rebuilding);
  field.added("device_use", record.device_use);
  field.added("other_io", record.other_io);
}

void list_keys(SyncRange& range, FieldList& field) {
  field("sync_us", range.sync_time);
  field("usual_for", range.usual_for);
  field("usual_for_device", range.usual_for_device);
  field("meets_etcd", range.meets_etcd);
  field("summary", range.summary);
}

void list_keys(Report& report, FieldList& field) {
  field.required("kind", report.kind);
  field.required("schema_version", report.schema_version);
  field.required("tool", report.tool);
  field.required("complete", report.complete);
  field.required("host", report.host);
  field("run", report.run);
  field.required("target", report.target);
  field("data_target", report.data_target);
  field.required("recommendation", report.recommendation);
  field.required("durability", report.durability);
  field.required("findings", report.findings);
  field.required("probes", report.probes);
  field.added("sync_range", report.sync_range);
}

}  // namespace walprobe::codec
