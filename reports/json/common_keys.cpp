// The parts that many results share.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(Outcome& outcome, FieldList& field) {
  field("status", outcome.status);
  field.if_present("reason", outcome.reason, "Why, unless the status is `ok`");
}

void list_keys(Latency& latency, FieldList& field) {
  field.shared_name = "latency";
  field("count", latency.count, "How many samples there were");
  field("mean", latency.mean, "In microseconds, exact");
  field("p50", latency.p50, "In microseconds, within 0.8%. Null unless two samples lie beyond it");
  field("p90", latency.p90, "As `p50`");
  field("p99", latency.p99, "As `p50`, so it needs 200 samples");
  field("p999", latency.p999, "The 99.9th percentile, as `p50`");
  field("max", latency.max, "In microseconds, exact");
  field("histogram", latency.histogram,
        "`BUCKET:COUNT` pairs with spaces between, in rising order, without empty buckets");
  field.since(2, "p99_ci95", latency.p99_ci95,
              "The p99's 95% interval, low then high. See docs/decisions.md#intervals");
}

void list_keys(Rate& rate, FieldList& field, const char* key, const char* meaning) {
  field(key, rate.per_second, meaning);
  field("rounds", rate.rounds, "The rate in each round, in time order");
  field("ci95", rate.ci95, "The rate's 95% interval, low then high");
  field.since(2, "round_lengths_us", rate.lengths, "Empty if the rounds were equally long");
}

void list_keys(CommitPattern& workload, FieldList& field) {
  field.required("clients", workload.clients, "How many clients commit at once");
  field.required("commit_bytes", workload.commit_bytes, "The WAL that each commit writes");
}

void list_keys(ReadBack& back, FieldList& field) {
  field.shared_name = "read_back";
  field("commits", back.commits, "Commits in the probe's log that were read again and found whole");
  field("bytes", back.bytes, "The bytes of log that were read again and found whole");
  field("direct", back.direct, "Whether the reads used O_DIRECT");
}

void list_keys(CheckpointFigures& figures, FieldList& field) {
  field.shared_name = "checkpoint figures";
  field("started_seconds", figures.started,
        "When it began, on the time axis of the row's `series`");
  field("write_seconds", figures.write, "How long it spent writing pages");
  field("sync_seconds", figures.sync, "How long it then spent syncing files");
  field("longest_fsync_us", figures.longest_fsync);
  field("pages_written", figures.pages_written);
  field("bytes_written", figures.bytes_written);
  field("files_synced", figures.files_synced);
}

void list_keys(Settings& settings, FieldList& field) {
  field.shared_name = "server settings";
  field("wal_sync_method", settings.wal_sync_method);
  field("fsync", settings.fsync);
  field("full_page_writes", settings.full_page_writes);
  field("wal_init_zero", settings.wal_init_zero);
  field("wal_recycle", settings.wal_recycle);
  field("wal_level", settings.wal_level);
  field("direct_wal", settings.direct_wal, "Whether debug_io_direct includes `wal`");
  field("shared_buffers_bytes", settings.shared_buffers_bytes);
  field("wal_buffers_bytes", settings.wal_buffers_bytes,
        "Null for -1, which sizes it from shared_buffers");
  field("wal_segment_bytes", settings.wal_segment_bytes);
  field("max_wal_bytes", settings.max_wal_bytes, "The setting max_wal_size");
  field("commit_delay_us", settings.commit_delay);
  field("commit_siblings", settings.commit_siblings);
  field("checkpoint_timeout_seconds", settings.checkpoint_timeout);
  field("checkpoint_completion_target", settings.checkpoint_completion_target);
  field("checkpoint_flush_after_bytes", settings.checkpoint_flush_after_bytes);
  field("server_major", settings.server_major,
        "The major version that these settings are meant for, if it is known");
  field.since(3, "bgwriter_lru_maxpages", settings.bgwriter_lru_maxpages);
  field.since(3, "bgwriter_delay_seconds", settings.bgwriter_delay);
  field.since(4, "backend_flush_after_bytes", settings.backend_flush_after_bytes);
  field.since(4, "min_wal_bytes", settings.min_wal_bytes, "The setting min_wal_size");
  field.since(4, "wal_log_hints", settings.wal_log_hints);
  field.since(4, "data_checksums", settings.data_checksums);
  field.since(4, "recovery_init_sync_method", settings.recovery_init_sync_method);
  field.since(4, "wal_compression", settings.wal_compression);
  field.since(4, "effective_io_concurrency", settings.effective_io_concurrency,
              "Null for the version's default");
  field.since(4, "maintenance_io_concurrency", settings.maintenance_io_concurrency,
              "Null for the version's default");
  field.since(4, "io_method", settings.io_method);
  field.since(4, "io_workers", settings.io_workers);
  field.since(4, "io_max_workers", settings.io_max_workers);
}

void list_keys(ScheduleParameters& parameters, FieldList& field) {
  field.shared_name = "schedule parameters";
  field("completion_target", parameters.completion_target,
        "The share of the deadline that is for writing pages");
  field("nap_seconds", parameters.nap, "The sleep when the checkpoint is ahead of schedule");
  field("smooth_threshold", parameters.smooth_threshold,
        "`smooth` is paced loosely until this share is written");
  field("smooth_margin", parameters.smooth_margin, "How much looser that pace is at first");
  field("smooth_nap_seconds", parameters.smooth_nap, "The nap of `smooth`");
  field("backoff_threshold_seconds", parameters.backoff_threshold,
        "`fsync_backoff` rests after an fsync that is slower than this");
  field("backoff_ratio", parameters.backoff_ratio,
        "The rest is this many times as long as the fsync");
  field("backoff_limit_seconds", parameters.backoff_limit, "The longest rest");
  field("spread_share", parameters.spread_share,
        "The share of the schedule that `fsync_spread` keeps for syncing");
  field("spread_nap_seconds", parameters.spread_nap, "Its nap between fsyncs");
  field("chunk_bytes", parameters.chunk_bytes, "`chunked` syncs after writing this much of a file");
  field("file_bytes", parameters.file_bytes, "The size of a relation file");
}

void list_keys(ErasedRegion& region, FieldList& field) {
  field.required("offset_bytes", region.offset_bytes);
  field.required("length_bytes", region.length_bytes);
}

void list_keys(RunOptions& options, FieldList& field) {
  field("directory", options.directory, "The directory or device to measure");
  field("data_directory", options.data_directory, "`--data-dir`");
  field("probes", options.probes, "The probes that were chosen");
  field("named_probes", options.named_probes,
        "Those chosen by name, and not through `default` or `all`");
  field("time_seconds", options.time, "`--time`");
  field("clients", options.clients, "`--clients`");
  field("commit_bytes", options.commit_bytes, "`--commit-bytes`. Empty for the defaults");
  field("rate_per_second", options.rate, "`--rate`");
  field("rpm", options.rpm, "`--rpm`");
  field("stall_timeout_seconds", options.stall_timeout, "`--stall-timeout`");
  field("max_size_bytes", options.max_size_bytes, "`--max-size`");
  field("max_write_bytes", options.max_write_bytes, "`--max-write`");
  field("allow_live", options.allow_live, "`--allow-live`");
  field("schedule", options.schedule, "`--schedule`");
  field("erase", options.erase, "`--erase`");
  field("pg_bindir", options.pg_bindir, "`--pg-bindir`");
  field("user", options.user, "`--user`");
  field("settings_from", options.settings_from, "`--settings-from`");
  field.since(2, "target_p99_us", options.target_p99, "`--target-p99`");
  field.since(2, "workload", options.workload, "`--workload`");
  field.since(4, "fixed_settings", options.fixed_settings, "The names given with `-c`");
  field.since(3, "min_headroom", options.min_headroom, "`--min-headroom`, or the policy's");
  field.since(3, "max_recovery_seconds", options.max_recovery, "`--max-recovery`, or the policy's");
}

void list_keys(SettingValue& value, FieldList& field) {
  field.shared_name = "setting";
  field("name", value.name, "A PostgreSQL setting");
  field("value", value.value);
}

}  // namespace walprobe::codec
