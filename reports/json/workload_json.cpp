#include <fmt/format.h>

#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe {

namespace codec {

void list_keys(WorkloadRates& rates, FieldList& field) {
  field("commits_per_second", rates.commits);
  field("wal_bytes_per_second", rates.wal_bytes);
  field("page_writes_per_second", rates.page_writes);
  field("page_reads_per_second", rates.page_reads);
  field("images_per_second", rates.images);
  field("wal_records_per_second", rates.wal_records);
  field("rows_changed_per_second", rates.rows_changed);
}

void list_keys(CheckpointHistory& history, FieldList& field) {
  field("count", history.count);
  field("forced_by_wal", history.forced_by_wal);
  field("longest_sync_seconds", history.longest_sync);
  field("largest_distance_bytes", history.largest_distance_bytes);
}

void list_keys(WorkloadFile& file, FieldList& field) {
  field("kind", file.kind);
  field("schema_version", file.schema_version);
  field("source", file.source);
  field("description", file.description);
  list_keys(file.peak, field);
  field("clients", file.clients);
  field("checkpoint_interval_seconds", file.checkpoint_interval);
  field("mean", file.mean);
  field("observed_seconds", file.observed);
  field("checkpoints", file.checkpoints);
  field("server_settings", file.server_settings);
  field("settings", file.settings);
  field("findings", file.findings);
}

}  // namespace codec

WorkloadFile read_workload(std::string_view bytes, const std::string& source) {
  WorkloadFile file;
  codec::read_slot(
      bytes, codec::slot_of(file),
      {.source = source, .kind = "workload", .hand_written = true, .takes_null = true});
  return file;
}

std::string workload_schema() {
  WorkloadFile sample;
  return codec::schema_of_slot(codec::slot_of(sample), "workload", "commits_per_second");
}

}  // namespace walprobe
