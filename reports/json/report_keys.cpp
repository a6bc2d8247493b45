#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(ExistingCluster& cluster, FieldList& field) {
  field("data_directory", cluster.data_directory);
  field("read_by_version", cluster.read_by_version,
        "The version of the server that read the settings");
  field("settings", cluster.settings, "As the cluster's files have them, before any `-c`");
  field("wal_directory", cluster.wal_directory);
  field("wal_on_target", cluster.wal_on_target,
        "Whether its WAL is on the file system that was measured");
  field.since(4, "wal_compression_methods", cluster.wal_compression_methods,
              "Those that its server was built with");
}

void list_keys(AdvisedSetting& setting, FieldList& field) {
  field.shared_name = "advised setting";
  field.required("name", setting.name, "A PostgreSQL setting");
  field.required("value", setting.value, "The value to give it");
  field("reason", setting.reason);
  field.if_present("current", setting.current, "With `--settings-from`, the value that it has now");
  field.if_present("needs", setting.needs,
                   "With `--settings-from`, what it takes for the change to apply");
  field.if_present("brief", setting.brief, "The reason in a few words, if it is long");
  field.if_present("kept", setting.kept,
                   "True if no other value was better than the server's own, or than the default");
}

void list_keys(LeftAlone& setting, FieldList& field) {
  field.required("name", setting.name, "A PostgreSQL setting");
  field("reason", setting.reason);
}

void list_keys(Recommendation& recommendation, FieldList& field) {
  field.required("wal_sync_method", recommendation.wal_sync_method,
                 "Null if the target is unsafe, the run failed or the methods were not compared");
  field("confidence", recommendation.confidence,
        "`tie` and `inconclusive` keep `fdatasync`. See docs/decisions.md#the-method");
  field("basis", recommendation.basis,
        "Whose figures decided: walprobe's own engine, a real server or an import");
  field("reasons", recommendation.reasons, "In words, headline first");
  field("settings", recommendation.settings, "The settings to use, `wal_sync_method` first");
  field.since(4, "server_major", recommendation.server_major,
              "The major version that the settings are for. If null, each of 14 to 19 takes them");
  field.since(4, "with_version", recommendation.with_version,
              "What `--pg-version` would add, in words");
  field.since(4, "not_advised", recommendation.not_advised,
              "Settings that are left alone, and why");
}

void list_keys(Durability& durability, FieldList& field) {
  field.required("verdict", durability.verdict,
                 "Whether commits are likely to survive a power cut. See docs/durability.md");
  field("evidence", durability.evidence, "In words, headline first");
}

void list_keys(Finding& finding, FieldList& field) {
  field.shared_name = "finding";
  field.required("code", finding.code, "The stable name to match on. See docs/findings.md");
  field.required("severity", finding.severity);
  field("message", finding.message, "What was found");
  field("hint", finding.hint, "What to do about it");
}

void list_keys(Tool& tool, FieldList& field) {
  field("name", tool.name);
  field("version", tool.version);
  field.since(4, "commit", tool.commit,
              "The git commit that it was built from, with `-dirty` if files were changed");
}

void list_keys(Host& host, FieldList& field) {
  field("name", host.name);
  field("kernel", host.kernel);
  field("cpus", host.cpus, "How many processors walprobe could use");
}

void list_keys(Stall& stall, FieldList& field) {
  field("started_at", stall.started_at, "In RFC 3339 form");
  field.required("duration_us", stall.duration);
  field("probe", stall.probe, "The probe that met it");
}

void list_keys(RunRecord& record, FieldList& field) {
  field("started_at", record.started_at, "In UTC");
  field("duration_seconds", record.duration);
  field("seed", record.seed, "Give it to `--seed` to repeat the run's order, pages and bytes");
  field("bytes_written", record.bytes_written, "To the files under test");
  field("other_cpu_fraction", record.other_cpu,
        "The share of all processor time that other programs or the hypervisor took");
  field("options", record.options, "The command line. See docs/options.md#run");
  field("settings", record.settings, "PostgreSQL's settings, as the run used them");
  field("erased_region", record.erased, "On a raw device, the part that was overwritten");
  field.if_present("cluster", record.cluster, "The cluster that `--settings-from` named");
  field("postgres_installed", record.postgres_installed,
        "Whether the `postgres` probe could have run");
  field("interrupted_by_signal", record.interrupted_by,
        "The number of the signal that ended the run early");
  field("error", record.error, "What ended the run early, if not a signal");
  field.since(2, "cure", record.cure, "What to do about `error`, if the disk was not its cause");
  field.since(2, "stalls", record.stalls, "The longest hundred, in time order");
  field.since(2, "paused_seconds", record.paused, "For how long walprobe itself was not running");
  field.since(2, "workload", record.workload,
              "The file that `--workload` named, as it was read. See docs/workloads.md");
  field.since(2, "live_servers", record.live_servers,
              "The directories of running servers on the same drives");
  field.since(2, "rebuilding", record.rebuilding, "RAID arrays that were rebuilding");
  field.since(2, "device_use", record.device_use,
              "What the device's counters showed around each probe");
  field.since(2, "other_io", record.other_io,
              "Other programs' use of the disk. Null if the run had the disk to itself");
}

void list_keys(SyncRange& range, FieldList& field) {
  field("sync_us", range.sync_time, "The sync time that was compared with published ones");
  field("usual_for", range.usual_for, "The kinds of device for which that time is usual");
  field("usual_for_device", range.usual_for_device,
        "Whether it is usual for this device. Null if the kind of device is unknown");
  field("meets_etcd", range.meets_etcd,
        "Whether the sync p99 is under etcd's limit of 10 ms. Null without a p99");
  field("summary", range.summary, "Whether the time is usual, in words");
  field.since(3, "p99_us", range.p99, "The p99 of the same syncs");
}

void list_keys(Report& report, FieldList& field) {
  field.required("kind", report.kind, "Always `report`");
  field.required("schema_version", report.schema_version, "1");
  field.required("tool", report.tool, "The program that wrote the report");
  field.required("complete", report.complete,
                 "False if the run was interrupted, if it or one of its probes failed, or if an "
                 "import was cut short");
  field.required("host", report.host, "The machine that was measured");
  field("run", report.run, "When and how the report was made. Null for an import");
  field.required("target", report.target,
                 "What the system claims about the directory and its disks");
  field("data_target", report.data_target, "The same for `--data-dir`");
  field.required("recommendation", report.recommendation, "The method and settings to use");
  field.required("durability", report.durability, "Whether the disk is safe for the WAL");
  field.required("findings", report.findings, "Problems and notes, gravest first");
  field.required("probes", report.probes, "One result for each probe that was chosen");
  field.since(2, "sync_range", report.sync_range,
              "Whether the sync time is normal. See docs/import.md#is-it-normal");
  field.since(4, "check", report.check,
              "The result against the limits that the run or the watch was given. Null if it had "
              "none");
}

}  // namespace walprobe::codec
