// The keys under `probes`.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(AlignmentResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("direct_io", result.direct_io);
  field("memory_bytes", result.memory_bytes);
  field("offset_bytes", result.offset_bytes);
  field("claimed_memory_bytes", result.claimed_memory_bytes);
  field("claimed_offset_bytes", result.claimed_offset_bytes);
  field("enforced", result.enforced);
  field("evidence", result.evidence);
}

void list_keys(PacedWrites& writes, FieldList& field) {
  field.required("pause_us", writes.pause);
  field.required("period_us", writes.period);
}

void list_keys(FlushScaling& scaling, FieldList& field) {
  field("empty_us", scaling.empty);
  field("small_us", scaling.small);
  field("large_us", scaling.large);
  field("large_bytes", scaling.large_bytes);
  field("device_large_us", scaling.device_large);
}

void list_keys(CacheResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("behaviour", result.behaviour);
  field("rpm", result.rpm);
  field("write_bytes", result.write_bytes);
  field("writes_reach_device", result.writes_reach_device);
  field("unsynced_write_latency_us", result.unsynced_write);
  field("synced_write_latency_us", result.synced_write);
  field("sync_latency_us", result.sync);
  field("paced_writes", result.paced_writes);
  field("flushes_per_sync", result.flushes_per_sync);
  field("device_flush_us", result.device_flush);
  field("write_cost_us", result.write_cost);
  field("flush_cost_us", result.flush_cost);
  field.added("quickest_leaf_write_us", result.quickest_leaf_write);
  field.added("flush_scaling", result.scaling);
}

void list_keys(MethodRow& row, FieldList& field) {
  field.required("method", row.method);
  field("direct", row.direct);
  list_keys(row.workload, field);
  list_keys(row.outcome, field);
  list_keys(row.commits, field, "commits_per_second");
  field("latency_us", row.latency);
  field("sync_latency_us", row.sync_latency);
  field("commits_per_sync", row.commits_per_sync);
  field("flushes_per_sync", row.flushes_per_sync);
}

void list_keys(MethodsResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results);
  field("unsynced_write_latency_us", result.unsynced_write);
  field("segment_creation_us", result.segment_creation);
  field("segment_bytes", result.segment_bytes);
  field("read_back", result.read_back);
}

void list_keys(SizeRow& row, FieldList& field) {
  field.required("method", row.method);
  field("direct", row.direct);
  field.required("writes", row.writes);
  field.required("write_bytes", row.write_bytes);
  list_keys(row.outcome, field);
  list_keys(row.operations, field, "ops_per_second");
  field("latency_us", row.latency);
}

void list_keys(SizesResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results);
}

void list_keys(LatencySeries& series, FieldList& field) {
  field("window_seconds", series.window);
  field("commits", series.commits);
  field("mean_us", series.mean);
  field("max_us", series.max);
}

void list_keys(BackgroundFigures& figures, FieldList& field) {
  field("queue_depth", figures.queue_depth);
  field("direct", figures.direct);
  field("reads_per_second", figures.reads_per_second);
  field("writes_per_second", figures.writes_per_second);
}

void list_keys(LoadRow& row, FieldList& field) {
  field.required("load", row.load);
  field("method", row.method);
  list_keys(row.workload, field);
  list_keys(row.outcome, field);
  field.required("offered_per_second", row.offered_per_second);
  list_keys(row.achieved, field, "achieved_per_second");
  field("unfinished_commits", row.unfinished_commits);
  field("latency_us", row.latency);
  field("sync_latency_us", row.sync_latency);
  field("duration_seconds", row.duration);
  field("series", row.series);
  field("full_page_images", row.full_page_images);
  field.if_present("checkpoint", row.checkpoint);
  field.if_present("background", row.background);
  field.added("checkpoints", row.checkpoints);
  field.added("stalled_seconds", row.stalled);
}

void list_keys(LoadResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results);
  field("planned_checkpoint_bytes", result.planned_checkpoint_bytes);
  field("read_back", result.read_back);
}

void list_keys(ServerCounters& counters, FieldList& field) {
  field("wal_records", counters.wal_records);
  field("full_page_images", counters.full_page_images);
  field("wal_bytes", counters.wal_bytes);
  field("wal_buffers_full", counters.wal_buffers_full);
  field("wal_writes", counters.wal_writes);
  field("wal_syncs", counters.wal_syncs);
  field("wal_io_seconds", counters.wal_io_time);
  field("checkpoints", counters.checkpoints);
  field("checkpoint_pages", counters.checkpoint_pages);
}

void list_keys(ServerCheckpointRun& run, FieldList& field) {
  field("paced", run.paced);
  field("results", run.results);
  field("counters_before", run.before);
  field("counters_after", run.after);
}

void list_keys(LoggedSize& size, FieldList& field) {
  list_keys(size.workload, field);
  field("wal_bytes_per_commit", size.wal_bytes_per_commit);
}

void list_keys(PostgresResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("server_version", result.server_version);
  field("bindir", result.bindir);
  field("settings", result.settings);
  field("results", result.results);
  field("logged", result.logged);
  field("checkpoint_run", result.checkpoint_run);
}

void list_keys(FioSide& side, FieldList& field) {
  list_keys(side.operations, field, "ops_per_second");
  field("p50_us", side.p50);
  field("p99_us", side.p99);
}

void list_keys(ImportedFio& test, FieldList& field) {
  field("ops_per_second", test.ops_per_second);
  field("write_bytes", test.write_bytes);
  field("sync_latency_us", test.sync_latency);
  field("no_latency_because", test.no_latency_because);
  field("clients", test.clients);
  field("engine", test.engine);
}

void list_keys(FioResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("fio_version", result.fio_version);
  field("job", result.job);
  field("walprobe", result.own);
  field("fio", result.fio);
  field.added("imported", result.imported);
}

void list_keys(Trial& trial, FieldList& field) {
  field("settings", trial.settings);
  list_keys(trial.commits, field, "commits_per_second");
  field("latency_us", trial.latency);
  field("p99_rounds_us", trial.p99_rounds_us);
  field("ring_full_writes", trial.ring_full_writes);
  field("checkpoint_duration_seconds", trial.checkpoint_duration);
  field("fair", trial.fair);
  field.added("checkpoints", trial.checkpoints);
}

void list_keys(Sweep& sweep, FieldList& field) {
  field("aim", sweep.aim);
  field("method", sweep.method);
  list_keys(sweep.workload, field);
  field("trials", sweep.trials);
  field.added("winner", sweep.winner);
  field.added("conclusion", sweep.conclusion);
}

void list_keys(WriterRow& row, FieldList& field) {
  field.required("writer", row.writer);
  field.required("method", row.method);
  field("direct", row.direct);
  field("durable", row.durable);
  list_keys(row.outcome, field);
  list_keys(row.commits, field, "commits_per_second");
  field("latency_us", row.latency);
  field("writes_per_commit", row.writes_per_commit);
}

void list_keys(WriterResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("commit_bytes", result.commit_bytes);
  field("todays_writer", result.todays_writer);
  field("results", result.results);
  field("sweeps", result.sweeps);
  field("read_back", result.read_back);
}

void list_keys(InsertionRow& row, FieldList& field) {
  field.required("slots", row.slots);
  field.required("clients", row.clients);
  field("records_per_commit", row.records_per_commit);
  field("on_disk", row.on_disk);
  list_keys(row.records, field, "records_per_second");
  field("bytes_per_second", row.bytes_per_second);
  field("lock_wait_share", row.lock_wait_share);
  field("ring_wait_share", row.ring_wait_share);
  field("cpu_share", row.cpu_share);
  field("disk_share", row.disk_share);
  field("limit", row.limit);
}

void list_keys(InsertionResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("cores", result.cores);
  field("record_bytes", result.record_bytes);
  field("todays_slots", result.todays_slots);
  field("results", result.results);
  field("read_back", result.read_back);
}

void list_keys(ScheduleRow& row, FieldList& field) {
  field.required("schedule", row.schedule);
  field("origin", row.origin);
  field.required("fair", row.fair);
  field("unfair_because", row.unfair_because);
  list_keys(row.commits, field, "achieved_per_second");
  field("latency_us", row.latency);
  field("p99_rounds_us", row.p99_rounds_us);
  field("checkpoints", row.checkpoints);
  field("full_page_images", row.full_page_images);
  field.added("against_classic", row.against_classic);
}

void list_keys(CheckpointResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("method", result.method);
  field("clients", result.workload.clients);
  field("commit_bytes", result.workload.commit_bytes);
  field("offered_per_second", result.offered_per_second);
  field("deadline_seconds", result.deadline);
  field("time_scale", result.time_scale);
  field("parameters", result.parameters);
  field.added("best_schedule", result.best_schedule);
  field("results", result.results);
  field("sweeps", result.sweeps);
  field("read_back", result.read_back);
}

void list_keys(Slowdown& slowdown, FieldList& field) {
  field.required("after_seconds", slowdown.after);
  field.required("ratio", slowdown.ratio);
}

void list_keys(SustainedResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("method", result.method);
  field("clients", result.workload.clients);
  field("commit_bytes", result.workload.commit_bytes);
  field("slowdown", result.slowdown);
  list_keys(result.capacity, field, "capacity_commits_per_second");
  field("latency_us", result.latency);
  field("setup_seconds", result.setup);
  field("duration_seconds", result.duration);
  field("window_seconds", result.window);
  field("series_commits_per_second", result.series);
  field("checkpoints", result.checkpoints);
  field("bytes_written", result.bytes_written);
  field("write_limit_bytes", result.write_limit_bytes);
  field("reached_write_limit", result.reached_write_limit);
  field("read_back", result.read_back);
}

void list_keys(RotationResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("rpm", result.rpm);
  field("track_bytes", result.track_bytes);
  field("period_us", result.period);
  field("base_write_us", result.base_write);
  field("lead_us", result.lead);
  field("log_bytes", result.log_bytes);
  field("commit_bytes", result.commit_bytes);
  field("sequential_commits_per_second", result.sequential.commits.per_second);
  field("sequential_rounds", result.sequential.commits.rounds);
  field("sequential_ci95", result.sequential.commits.ci95);
  field("sequential_latency_us", result.sequential.latency);
  field("timed_commits_per_second", result.timed.commits.per_second);
  field("timed_rounds", result.timed.commits.rounds);
  field("timed_ci95", result.timed.commits.ci95);
  field("timed_latency_us", result.timed.latency);
  field("crowded_share", result.crowded_share);
  field("crowded_commits_per_second", result.crowded.commits.per_second);
  field("crowded_rounds", result.crowded.commits.rounds);
  field("crowded_ci95", result.crowded.commits.ci95);
  field("crowded_latency_us", result.crowded.latency);
}

void list_keys(DatabaseWorkload& workload, FieldList& field) {
  field("source", workload.source);
  field("commits_per_second", workload.commits_per_second);
  field("wal_bytes_per_second", workload.wal_bytes_per_second);
  field("page_writes_per_second", workload.page_writes_per_second);
  field("page_reads_per_second", workload.page_reads_per_second);
  field("clients", workload.clients);
  field("checkpoint_interval_seconds", workload.checkpoint_interval);
  field("record_bytes_per_commit", workload.record_bytes_per_commit);
  field("image_bytes", workload.image_bytes);
  field("pages_per_commit", workload.pages_per_commit);
  field("hot_pages", workload.hot_pages);
  field("new_pages_per_commit", workload.new_pages_per_commit);
  field("client_time_us", workload.client_time);
}

void list_keys(DiskUse& use, FieldList& field) {
  field("operations_per_second", use.operations);
  field("bytes_per_second", use.bytes);
}

void list_keys(GrowthBurst& burst, FieldList& field) {
  field("bytes", burst.bytes);
  field("replayed_bytes", burst.replayed_bytes);
  field("sync_seconds", burst.sync);
}

void list_keys(CapacityStep& step, FieldList& field) {
  field("offered_per_second", step.offered_per_second);
  field("achieved_per_second", step.achieved_per_second);
  field("latency_us", step.latency);
  field("checkpoint_in_time", step.checkpoint_in_time);
  field("reads_in_time", step.reads_in_time);
  field("met", step.met);
  field("wal", step.wal);
  field("data", step.data);
  field("reads_per_second", step.reads_per_second);
  field("syncs_per_second", step.syncs_per_second);
  field("longest_sync_us", step.longest_sync);
  field("cpu_share", step.cpu_share);
  field("stalled_seconds", step.stalled);
  field("throttled_by", step.throttled_by);
  field("growth", step.growth);
}

void list_keys(CapacityResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("workload", result.workload);
  field("method", result.method);
  field("target_p99_us", result.target_p99);
  field("commits_per_second", result.commits_per_second);
  field("ci95", result.ci95);
  field("at_least", result.at_least);
  field("headroom", result.headroom);
  field("latency_us", result.latency);
  field("limited_by", result.limited_by);
  field("limit_per_second", result.limit_per_second);
  field("gave_way", result.gave_way);
  field("explanation", result.explanation);
  field("remedy", result.remedy);
  field("sync_us", result.sync_time);
  field("wal_ceiling", result.wal_ceiling);
  field("data_ceiling", result.data_ceiling);
  field("steps", result.steps);
  field("sweeps", result.sweeps);
}

void list_keys(Probes& results, FieldList& field) {
  for_each_result([&](auto member, const ProbeFacts& facts) {
    // The names are literals, so they end in a zero.
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    field.if_present(facts.name.data(), results.*member);
  });
}

}  // namespace walprobe::codec
