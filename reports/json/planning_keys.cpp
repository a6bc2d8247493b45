// The keys of `size`, and of the recovery probe.
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe {

namespace codec {

void list_keys(VolumeCaps& caps, FieldList& field) {
  field.since(3, "iops", caps.iops, "Null if no volume with this sync time will do");
  field.since(3, "bytes_per_second", caps.bytes_per_second);
}

void list_keys(VolumeNeed& need, FieldList& field) {
  list_keys(need.caps, field);
  field.since(3, "headroom", need.goal.headroom, "How many times the peak it holds");
  field.since(3, "target_p99_us", need.goal.target_p99);
  field.since(3, "sync_time_us", need.goal.sync_time);
  field.since(3, "needed_sync_time_us", need.needed_sync_time,
              "If no volume will do: the slowest sync with which one would");
  field.since(3, "needed_clients", need.needed_clients, "Likewise, the fewest connections");
}

void list_keys(Sizing& sizing, FieldList& field) {
  field.required("kind", sizing.kind);
  field.required("schema_version", sizing.schema_version);
  field("modelled", sizing.modelled, "Always true: no disk was measured");
  field("commits_per_second", sizing.commits_per_second, "The workload's peak");
  list_keys(sizing.need, field);
  field("wal", sizing.wal, "With two volumes, the WAL's");
  field("data", sizing.data, "With two volumes, the data's");
  field("cheaper", sizing.cheaper,
        "One volume, under the cheaper reading of what the capture leaves open");
  field("operations_split", sizing.operations, "What the operations are for, as shares");
  field("bytes_split", sizing.bytes, "The same for the bytes");
  field("next", sizing.next, "What would shrink the largest part");
  field("findings", sizing.findings);
}

void list_keys(RestartSpeeds& speeds, FieldList& field) {
  field.since(3, "file_syncs_per_second", speeds.file_syncs_per_second,
              "Of files with nothing to write");
  field.since(3, "wal_bytes_per_second", speeds.wal_bytes_per_second,
              "Read and checked, from a cold cache");
  field.since(3, "reads_per_second", speeds.reads_per_second, "Of pages, one at a time");
  field.since(3, "scattered_pages_per_second", speeds.scattered_pages_per_second,
              "In an unpaced checkpoint");
  field.since(3, "adjacent_pages_per_second", speeds.adjacent_pages_per_second, "Likewise");
}

void list_keys(RestartPhases& phases, FieldList& field) {
  field.since(3, "sync_files_seconds", phases.sync_files);
  field.since(3, "redo_seconds", phases.redo);
  field.since(3, "checkpoint_seconds", phases.checkpoint);
}

void list_keys(RestartWork& work, FieldList& field) {
  field.since(3, "files", work.files, "To open and sync");
  field.since(3, "wal_bytes", work.wal_bytes, "To replay");
  field.since(3, "redo_cpu_seconds", work.redo_cpu, "The part of redo that is not the disk's");
  field.since(3, "redo_cpu_is_assumed", work.redo_cpu_is_assumed,
              "False if the server's log showed it");
  field.since(3, "pages", work.pages, "To write");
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
