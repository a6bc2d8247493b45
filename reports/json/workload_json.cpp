#include <fmt/format.h>

#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe {

namespace codec {

void list_keys(WorkloadRates& rates, FieldList& field) {
  field("commits_per_second", rates.commits, "Commits that write");
  field("wal_bytes_per_second", rates.wal_bytes);
  field("page_writes_per_second", rates.page_writes, "Pages of 8 kB");
  field("page_reads_per_second", rates.page_reads, "Page reads that reach the disk");
  field("images_per_second", rates.images, "Full-page images");
  field("wal_records_per_second", rates.wal_records);
  field("rows_changed_per_second", rates.rows_changed, "Rows updated or deleted");
  field.since(4, "rows_inserted_per_second", rates.rows_inserted);
  field("bgwriter_writes_per_second", rates.bgwriter_writes,
        "The page writes that the bgwriter makes");
  field("backend_writes_per_second", rates.backend_writes,
        "The page writes that backends make: evictions, vacuum and bulk loads");
  field("new_pages_per_second", rates.new_pages, "Pages that the tables grow by");
  field("buffer_misses_per_second", rates.buffer_misses, "Pages that enter shared_buffers");
  field("least_page_reads_per_second", rates.least_page_reads,
        "The lowest possible rate of disk reads, if the kernel's cache answered every read that it "
        "could have");
  field("read_bytes_per_second", rates.read_bytes, "Bytes read, including the kernel's readahead");
}

void list_keys(CheckpointHistory& history, FieldList& field) {
  field("count", history.count);
  field("forced_by_wal", history.forced_by_wal,
        "How many began because the WAL had grown too much");
  field("longest_sync_seconds", history.longest_sync);
  field("largest_distance_bytes", history.largest_distance_bytes,
        "The most WAL between two checkpoints");
}

void list_keys(WorkloadFile& file, FieldList& field) {
  field("kind", file.kind, "Always `workload`");
  field("schema_version", file.schema_version, "1");
  field("source", file.source, "Where the figures came from");
  field("description", file.description, "Your own note");
  list_keys(file.peak, field);
  field("clients", file.clients, "How many clients may commit at once");
  field("checkpoint_interval_seconds", file.checkpoint_interval);
  field("data_bytes", file.data_bytes, "The size of all databases");
  field("data_files", file.data_files, "How many files the databases have");
  field("redo_bytes_per_cpu_second", file.redo_bytes_per_cpu_second,
        "How fast the server replayed WAL in a past recovery, from its log");
  field("images_per_second_by_tenth", file.image_curve,
        "Full-page images in each tenth of the checkpoint interval, from a checkpoint's start");
  field("steady_neighbours", file.steady_neighbours,
        "The share of the checkpointer's and the bgwriter's pages that were merged into one write "
        "with "
        "the page before");
  field("burst_neighbours", file.burst_neighbours,
        "The same for the pages that the kernel wrote in bursts");
  field("mean", file.mean,
        "The mean rates over `observed_seconds`. The rates beside this key are the peak, which is "
        "what is tested");
  field("observed_seconds", file.observed, "How much time the capture covers");
  field("checkpoints", file.checkpoints, "The checkpoints in that time");
  field("server_settings", file.server_settings,
        "The server's settings. A run uses them unless `-c` or `--settings-from` overrides them");
  field.since(4, "server_major", file.server_major,
              "The server's major version. No setting that it lacks is advised");
  field.since(4, "wal_compression_methods", file.wal_compression_methods,
              "The compression methods that the server was built with. No other is advised");
  field("needs", file.needs, "The volume to buy, as `walprobe size` gives it by default");
  field.since(4, "needs_when_tuned", file.needs_when_tuned,
              "The same with the changes that `walprobe size` gives. Null if nothing helps");
  field("settings", file.settings, "The settings that `capture` advises");
  field("findings", file.findings, "Problems and notes from `capture`");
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
