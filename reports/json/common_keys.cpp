// The parts that many results share.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(Outcome& outcome, FieldList& field) {
  field("status", outcome.status);
  field.if_present("reason", outcome.reason);
}

void list_keys(Latency& latency, FieldList& field) {
  field("count", latency.count);
  field("mean", latency.mean);
  field("p50", latency.p50);
  field("p90", latency.p90);
  field("p99", latency.p99);
  field("p999", latency.p999);
  field("max", latency.max);
  field("histogram", latency.histogram);
  field.added("p99_ci95", latency.p99_ci95);
}

void list_keys(Rate& rate, FieldList& field, const char* key) {
  field(key, rate.per_second);
  field("rounds", rate.rounds);
  field("ci95", rate.ci95);
  field.added("round_lengths_us", rate.lengths);
}

void list_keys(Workload& workload, FieldList& field) {
  field.required("clients", workload.clients);
  field.required("commit_bytes", workload.commit_bytes);
}

void list_keys(ReadBack& back, FieldList& field) {
  field("commits", back.commits);
  field("bytes", back.bytes);
  field("direct", back.direct);
}

void list_keys(CheckpointFigures& figures, FieldList& field) {
  field("started_seconds", figures.started);
  field("write_seconds", figures.write);
  field("sync_seconds", figures.sync);
  field("longest_fsync_us", figures.longest_fsync);
  field("pages_written", figures.pages_written);
  field("bytes_written", figures.bytes_written);
  field("files_synced", figures.files_synced);
}

void list_keys(Settings& settings, FieldList& field) {
  field("wal_sync_method", settings.wal_sync_method);
  field("fsync", settings.fsync);
  field("full_page_writes", settings.full_page_writes);
  field("wal_init_zero", settings.wal_init_zero);
  field("wal_recycle", settings.wal_recycle);
  field("wal_level", settings.wal_level);
  field("direct_wal", settings.direct_wal);
  field("shared_buffers_bytes", settings.shared_buffers_bytes);
  field("wal_buffers_bytes", settings.wal_buffers_bytes);
  field("wal_segment_bytes", settings.wal_segment_bytes);
  field("max_wal_bytes", settings.max_wal_bytes);
  field("commit_delay_us", settings.commit_delay);
  field("commit_siblings", settings.commit_siblings);
  field("checkpoint_timeout_seconds", settings.checkpoint_timeout);
  field("checkpoint_completion_target", settings.checkpoint_completion_target);
  field("checkpoint_flush_after_bytes", settings.checkpoint_flush_after_bytes);
  field("server_major", settings.server_major);
}

void list_keys(ScheduleParameters& parameters, FieldList& field) {
  field("completion_target", parameters.completion_target);
  field("nap_seconds", parameters.nap);
  field("smooth_threshold", parameters.smooth_threshold);
  field("smooth_margin", parameters.smooth_margin);
  field("smooth_nap_seconds", parameters.smooth_nap);
  field("backoff_threshold_seconds", parameters.backoff_threshold);
  field("backoff_ratio", parameters.backoff_ratio);
  field("backoff_limit_seconds", parameters.backoff_limit);
  field("spread_share", parameters.spread_share);
  field("spread_nap_seconds", parameters.spread_nap);
  field("chunk_bytes", parameters.chunk_bytes);
  field("file_bytes", parameters.file_bytes);
}

void list_keys(ErasedRegion& region, FieldList& field) {
  field.required("offset_bytes", region.offset_bytes);
  field.required("length_bytes", region.length_bytes);
}

void list_keys(RunOptions& options, FieldList& field) {
  field("directory", options.directory);
  field("data_directory", options.data_directory);
  field("probes", options.probes);
  field("named_probes", options.named_probes);
  field("time_seconds", options.time);
  field("clients", options.clients);
  field("commit_bytes", options.commit_bytes);
  field("rate_per_second", options.rate);
  field("rpm", options.rpm);
  field("stall_timeout_seconds", options.stall_timeout);
  field("max_size_bytes", options.max_size_bytes);
  field("max_write_bytes", options.max_write_bytes);
  field("allow_live", options.allow_live);
  field("schedule", options.schedule);
  field("erase", options.erase);
  field("pg_bindir", options.pg_bindir);
  field("user", options.user);
  field("settings_from", options.settings_from);
  field.added("target_p99_us", options.target_p99);
  field.added("workload", options.workload);
}

void list_keys(SettingValue& value, FieldList& field) {
  field("name", value.name);
  field("value", value.value);
}

}  // namespace walprobe::codec
