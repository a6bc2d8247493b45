// The keys of `size`, and of the recovery probe.
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe {

namespace codec {

void list_keys(VolumeCaps& caps, FieldList& field) {
  field.since(3, "iops", caps.iops, "Null if no volume with this sync time is fast enough");
  field.since(3, "bytes_per_second", caps.bytes_per_second);
}

void list_keys(VolumeNeed& need, FieldList& field) {
  list_keys(need.caps, field);
  field.since(3, "headroom", need.goal.headroom, "How many times the peak the volume handles");
  field.since(3, "target_p99_us", need.goal.target_p99);
  field.since(3, "sync_time_us", need.goal.sync_time);
  field.since(3, "needed_sync_time_us", need.needed_sync_time,
              "If no volume is fast enough: the longest sync time with which one would be");
  field.since(3, "needed_clients", need.needed_clients,
              "If no volume is fast enough: the fewest connections with which one would be");
}

void list_keys(OrderDetails& details, FieldList& field) {
  field("wal", details.wal, "With two volumes, what the WAL's volume needs");
  field("data", details.data, "With two volumes, what the data volume needs");
  field("cheaper", details.cheaper,
        "One volume, with less demanding assumptions where the capture is unclear");
  field("operations_split", details.operations, "What sets `iops`, as shares");
  field("bytes_split", details.bytes, "What sets `bytes_per_second`");
}

void list_keys(TunedOrder& tuned, FieldList& field) {
  list_keys(tuned.caps, field);
  field("settings", tuned.settings, "With min_wal_size, pg_wal must also be filled once");
  list_keys(tuned.details, field);
}

void list_keys(OtherWay& way, FieldList& field) {
  field("change", way.change, "A change to make in addition to the tuned settings");
  list_keys(way.caps, field);
}

void list_keys(Space& space, FieldList& field) {
  field("data_bytes", space.data_bytes);
  field("wal_bytes", space.wal_bytes);
  field("growth_bytes", space.growth_bytes, "In 30 days, at the capture's mean rate");
}

void list_keys(Sizing& sizing, FieldList& field) {
  field.required("kind", sizing.kind);
  field.required("schema_version", sizing.schema_version);
  field("modelled", sizing.modelled, "Always true: no disk was measured");
  field("commits_per_second", sizing.commits_per_second, "The workload's peak");
  list_keys(sizing.need, field);
  list_keys(sizing.details, field);
  field.since(4, "tuned", sizing.tuned,
              "The volume to buy with changed settings. Null if no change helps. The keys above "
              "assume the current settings");
  field.since(4, "space_bytes", sizing.space_bytes,
              "The size to buy, tuned or not. Null unless the workload has `data_bytes`");
  field.since(4, "space", sizing.space,
              "The parts of `space_bytes`. A tenth is added for the file system");
  field.since(4, "baseline_is_enough", sizing.baseline_is_enough,
              "Whether 3,000 IOPS and 125 MiB/s are enough, with the tuned settings");
  field.since(4, "other_ways", sizing.other_ways,
              "Other changes that would allow a smaller volume. They are yours to decide, so no "
              "config format includes them");
  field.since(4, "server_major", sizing.server_major, "`--pg-version`, or the workload's");
  field("next", sizing.next, "What would reduce the largest part of the load");
  field.since(4, "untested", sizing.untested,
              "Why the real load may be heavier than the modelled one. If set, the order is a "
              "rough guess");
  field("findings", sizing.findings);
  field.since(4, "tool", sizing.tool, "The program that made the estimate");
  field.since(4, "workload", sizing.workload, "The name of the workload's file");
  field.since(4, "description", sizing.description, "The workload's own");
  field.since(4, "made_on", sizing.made_on, "The day of the estimate, in UTC");
}

void list_keys(RestartSpeeds& speeds, FieldList& field) {
  field.since(3, "file_syncs_per_second", speeds.file_syncs_per_second,
              "Syncs of files that have nothing to write");
  field.since(3, "wal_bytes_per_second", speeds.wal_bytes_per_second,
              "WAL that is read and checked, from a cold cache");
  field.since(3, "reads_per_second", speeds.reads_per_second, "Page reads, one at a time");
  field.since(3, "scattered_pages_per_second", speeds.scattered_pages_per_second,
              "Scattered pages written by a checkpoint at full speed");
  field.since(3, "adjacent_pages_per_second", speeds.adjacent_pages_per_second,
              "Adjacent pages written by a checkpoint at full speed");
}

void list_keys(RestartPhases& phases, FieldList& field) {
  field.since(3, "sync_files_seconds", phases.sync_files);
  field.since(3, "redo_seconds", phases.redo);
  field.since(3, "checkpoint_seconds", phases.checkpoint);
}

void list_keys(RestartWork& work, FieldList& field) {
  field.since(3, "files", work.files, "Files to open and sync");
  field.since(3, "wal_bytes", work.wal_bytes, "WAL to replay");
  field.since(3, "redo_cpu_seconds", work.redo_cpu,
              "The CPU time of redo, apart from waiting for the disk");
  field.since(3, "redo_cpu_is_assumed", work.redo_cpu_is_assumed,
              "False if the server's log showed the speed of redo");
  field.since(3, "pages", work.pages, "Pages to write");
  field.since(3, "reads", work.reads, "Pages to read first, without full_page_writes");
}

void list_keys(RecoveryResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field.since(3, "seconds", result.time,
              "The predicted restart after a crash at the worst moment of the peak");
  field.since(3, "range_seconds", result.range_seconds, "Low then high. See docs/planning.md");
  field.since(3, "phases", result.phases, "They add up to `seconds`");
  field.since(3, "work", result.work, "What the crash leaves to do");
  field.since(3, "speeds", result.speeds, "What was measured");
  field.since(3, "conditions", result.conditions, "The work in words");
}

}  // namespace codec

std::string sizing_schema() {
  Sizing sample;
  return codec::schema_of_slot(codec::slot_of(sample), "size");
}

}  // namespace walprobe
