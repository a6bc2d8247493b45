// The keys under `probes`.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(AlignmentResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("direct_io", result.direct_io, "`buffered` means that O_DIRECT is accepted and ignored");
  field("memory_bytes", result.memory_bytes,
        "The least alignment in memory that a direct write needs. Null unless direct I/O is "
        "supported");
  field("offset_bytes", result.offset_bytes, "The same for the offset in the file");
  field("claimed_memory_bytes", result.claimed_memory_bytes, "What statx gives for `memory_bytes`");
  field("claimed_offset_bytes", result.claimed_offset_bytes, "What statx gives for `offset_bytes`");
  field("enforced", result.enforced, "Whether a misaligned write was refused");
  field("evidence", result.evidence, "The reason for `direct_io`, in words");
}

void list_keys(PacedWrites& writes, FieldList& field) {
  field.required("pause_us", writes.pause, "The pause before each rewrite");
  field.required("period_us", writes.period,
                 "The commonest time from the end of one write to the end of the next");
}

void list_keys(FlushScaling& scaling, FieldList& field) {
  field("empty_us", scaling.empty, "The quickest sync with nothing to flush");
  field("small_us", scaling.small, "The quickest sync of one block");
  field("large_us", scaling.large, "The quickest sync of `large_bytes`");
  field("large_bytes", scaling.large_bytes);
  field("device_large_us", scaling.device_large,
        "How long the quickest leaf device took to flush `large_bytes`");
}

void list_keys(CacheResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("behaviour", result.behaviour,
        "What the write cache does with a flush. See docs/durability.md");
  field("rpm", result.rpm, "The platter's speed, if `behaviour` is `none`");
  field("write_bytes", result.write_bytes, "The size of the one block that the probe rewrites");
  field("writes_reach_device", result.writes_reach_device,
        "Whether a write was seen at the device before any sync");
  field("unsynced_write_latency_us", result.unsynced_write, "A rewrite with no sync");
  field("synced_write_latency_us", result.synced_write, "A rewrite and its fdatasync");
  field("sync_latency_us", result.sync, "That fdatasync alone");
  field("paced_writes", result.paced_writes,
        "Rewrites with a pause before each. Empty unless writes are as slow as a platter");
  field("flushes_per_sync", result.flushes_per_sync, "From the leaf devices' counters");
  field("device_flush_us", result.device_flush,
        "The time of a flush, from the leaf devices' counters");
  field("write_cost_us", result.write_cost, "What a write costs when nothing disturbs it");
  field("flush_cost_us", result.flush_cost, "What a flush costs when nothing disturbs it");
  field.added("quickest_leaf_write_us", result.quickest_leaf_write,
              "The time of a write on the quickest leaf device, if there are several");
  field.added("flush_scaling", result.scaling,
              "How a sync's time grows with the data to flush. Null unless a flush is costly");
}

void list_keys(MethodRow& row, FieldList& field) {
  field.required("method", row.method);
  field("direct", row.direct, "Whether the WAL was opened with O_DIRECT");
  list_keys(row.workload, field);
  list_keys(row.outcome, field);
  list_keys(row.commits, field, "commits_per_second", "At full speed");
  field("latency_us", row.latency, "Of a commit");
  field("sync_latency_us", row.sync_latency, "The write and its sync together");
  field("commits_per_sync", row.commits_per_sync, "How many commits shared a sync (group commit)");
  field("flushes_per_sync", row.flushes_per_sync, "As the leaf devices count them");
}

void list_keys(MethodsResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results, "A row for each method, number of clients and commit size");
  field("unsynced_write_latency_us", result.unsynced_write,
        "Writes with no sync: what a method that skips the sync would cost");
  field("segment_creation_us", result.segment_creation, "The time to make one new WAL segment");
  field("segment_bytes", result.segment_bytes, "The size of that segment");
  field("read_back", result.read_back);
}

void list_keys(SizeRow& row, FieldList& field) {
  field.required("method", row.method);
  field("direct", row.direct, "Whether the WAL was opened with O_DIRECT");
  field.required("writes", row.writes, "How many writes come before each sync");
  field.required("write_bytes", row.write_bytes, "The size of each write");
  list_keys(row.outcome, field);
  list_keys(row.operations, field, "ops_per_second",
            "An operation is all the writes and their sync");
  field("latency_us", row.latency, "Of one operation");
}

void list_keys(SizesResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results, "A row for each method and size of write");
}

void list_keys(LatencySeries& series, FieldList& field) {
  field.shared_name = "series";
  field("window_seconds", series.window,
        "The length of a window. The lists have an item for each window");
  field("commits", series.commits, "How many commits were due in the window");
  field("mean_us", series.mean, "Their mean latency");
  field("max_us", series.max, "Their longest latency");
}

void list_keys(BackgroundFigures& figures, FieldList& field) {
  field("queue_depth", figures.queue_depth, "How many requests it kept in flight");
  field("direct", figures.direct, "Whether it used O_DIRECT");
  field("reads_per_second", figures.reads_per_second);
  field("writes_per_second", figures.writes_per_second);
}

void list_keys(LoadRow& row, FieldList& field) {
  field.required("load", row.load, "What else walprobe had the disk do");
  field("method", row.method);
  list_keys(row.workload, field);
  list_keys(row.outcome, field);
  field.required("offered_per_second", row.offered_per_second,
                 "The fixed rate at which commits were due");
  list_keys(row.achieved, field, "achieved_per_second", "The rate at which commits finished");
  field("unfinished_commits", row.unfinished_commits,
        "Still waiting at the end. They count in the latency with their wait so far");
  field("latency_us", row.latency, "Counted from when each commit was due");
  field("sync_latency_us", row.sync_latency, "The write and its sync alone");
  field("duration_seconds", row.duration);
  field("series", row.series, "Commit latency over time");
  field("full_page_images", row.full_page_images, "How many were logged");
  field.if_present("checkpoint", row.checkpoint, "The total of `checkpoints`");
  field.if_present("background", row.background, "The background I/O");
  field.added("checkpoints", row.checkpoints, "Each checkpoint of the row");
  field.added("stalled_seconds", row.stalled, "How much of the row's time was spent in stalls");
}

void list_keys(LoadResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("results", result.results, "A row for each kind of load");
  field("planned_checkpoint_bytes", result.planned_checkpoint_bytes,
        "What the checkpoint was to write. It writes less if the disk is too slow");
  field("read_back", result.read_back);
}

void list_keys(ServerCounters& counters, FieldList& field) {
  field.shared_name = "server counters";
  field("wal_records", counters.wal_records);
  field("full_page_images", counters.full_page_images);
  field("wal_bytes", counters.wal_bytes);
  field("wal_buffers_full", counters.wal_buffers_full,
        "How often WAL was written because the buffers were full");
  field("wal_writes", counters.wal_writes);
  field("wal_syncs", counters.wal_syncs,
        "Sync calls, so none under `open_datasync` or `open_sync`");
  field("wal_io_seconds", counters.wal_io_time, "The time of WAL writes and syncs together");
  field("checkpoints", counters.checkpoints);
  field("checkpoint_pages", counters.checkpoint_pages, "The pages that checkpoints wrote");
}

void list_keys(ServerCheckpointRun& run, FieldList& field) {
  field("paced", run.paced,
        "False under wal_level=minimal, where only an immediate checkpoint can be asked for");
  field("results", run.results, "Rows as in the `load` probe");
  field("counters_before", run.before, "The server's totals before these rows");
  field("counters_after", run.after, "The server's totals after them");
}

void list_keys(LoggedSize& size, FieldList& field) {
  list_keys(size.workload, field);
  field("wal_bytes_per_commit", size.wal_bytes_per_commit,
        "The WAL that the server really wrote for each commit");
}

void list_keys(PostgresResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("server_version", result.server_version, "The version of the server that ran");
  field("bindir", result.bindir, "Where its programs are");
  field("settings", result.settings,
        "The server's settings: the run's own, except where the scratch space was too small");
  field("results", result.results, "Rows as in the `methods` probe");
  field("logged", result.logged, "How much WAL each size of commit really wrote");
  field("checkpoint_run", result.checkpoint_run, "Commit latency around a checkpoint");
}

void list_keys(FioSide& side, FieldList& field) {
  field.shared_name = "fio timing";
  list_keys(side.operations, field, "ops_per_second", "An operation is a write and its sync");
  field("p50_us", side.p50, "Of one operation");
  field("p99_us", side.p99, "Of one operation");
}

void list_keys(ImportedFio& test, FieldList& field) {
  field("ops_per_second", test.ops_per_second, "Of all the clients together");
  field("write_bytes", test.write_bytes);
  field("sync_latency_us", test.sync_latency);
  field("no_latency_because", test.no_latency_because, "Why `sync_latency_us` is null");
  field("clients", test.clients, "fio's jobs, times their queue depth");
  field("engine", test.engine, "fio's ioengine");
}

void list_keys(FioResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("fio_version", result.fio_version, "The version of fio that ran the job");
  field("job", result.job, "The text of the job file");
  field("walprobe", result.own, "The test as walprobe timed it");
  field("fio", result.fio, "The same test as fio timed it");
  field.added("imported", result.imported,
              "From an import, in place of the other figures. See docs/import.md#fio");
}

void list_keys(Trial& trial, FieldList& field) {
  field("settings", trial.settings, "The values that were tried");
  list_keys(trial.commits, field, "commits_per_second");
  field("latency_us", trial.latency);
  field("p99_rounds_us", trial.p99_rounds_us, "The p99 of each round");
  field("ring_full_writes", trial.ring_full_writes,
        "How often WAL was written because wal_buffers was full");
  field("checkpoint_duration_seconds", trial.checkpoint_duration,
        "The mean length of `checkpoints`");
  field("fair", trial.fair, "Whether it did the same work as the other trials");
  field.added("checkpoints", trial.checkpoints);
}

void list_keys(Sweep& sweep, FieldList& field) {
  field.shared_name = "sweep";
  field("aim", sweep.aim, "What the trials are judged by");
  field("method", sweep.method);
  list_keys(sweep.workload, field);
  field("trials", sweep.trials,
        "One for each value of the setting. The first has the run's own value");
  field.added("winner", sweep.winner,
              "The position in `trials`, from 0, of the one that beat the first. Null if none did");
  field.added("conclusion", sweep.conclusion, "The result in words");
}

void list_keys(WriterRow& row, FieldList& field) {
  field.required("writer", row.writer,
                 "How pages are grouped into write calls. See docs/designs.md");
  field.required("method", row.method, "A wal_sync_method, or `open_direct`");
  field("direct", row.direct, "Whether the WAL was opened with O_DIRECT");
  field("durable", row.durable, "False for `open_direct`, which sends no flush");
  list_keys(row.outcome, field);
  list_keys(row.commits, field, "commits_per_second");
  field("latency_us", row.latency);
  field("writes_per_commit", row.writes_per_commit);
}

void list_keys(WriterResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("commit_bytes", result.commit_bytes, "The WAL that each commit writes");
  field("todays_writer", result.todays_writer, "The writer that PostgreSQL uses");
  field("results", result.results, "A row for each writer and method");
  field("sweeps", result.sweeps, "The WAL settings that were tried");
  field("read_back", result.read_back);
}

void list_keys(InsertionRow& row, FieldList& field) {
  field.required("slots", row.slots,
                 "How many clients can insert at once. 0 means one lock for the whole insertion");
  field.required("clients", row.clients);
  field("records_per_commit", row.records_per_commit);
  field("on_disk", row.on_disk,
        "False if the pages were thrown away, to take the disk out of the way");
  list_keys(row.records, field, "records_per_second", "Inserted into the WAL");
  field("bytes_per_second", row.bytes_per_second, "Inserted into the WAL");
  field("lock_wait_share", row.lock_wait_share,
        "The share of the clients' time spent waiting for a slot or the lock");
  field("ring_wait_share", row.ring_wait_share,
        "The share of the clients' time spent waiting for room in wal_buffers");
  field("cpu_share", row.cpu_share, "The share of the usable cores that was busy");
  field("disk_share", row.disk_share, "The share of the elapsed time spent writing and syncing");
  field("limit", row.limit, "What held the rate back");
}

void list_keys(InsertionResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("cores", result.cores, "How many cores the clients could use");
  field("record_bytes", result.record_bytes, "The size of each WAL record");
  field("todays_slots", result.todays_slots, "The number of slots that PostgreSQL has");
  field("results", result.results);
  field("read_back", result.read_back);
}

void list_keys(ScheduleRow& row, FieldList& field) {
  field.required("schedule", row.schedule, "Its name. See docs/designs.md");
  field("origin", row.origin, "The PostgreSQL releases that have it");
  field.required("fair", row.fair, "Whether it did the same work as the other schedules");
  field("unfair_because", row.unfair_because);
  list_keys(row.commits, field, "achieved_per_second", "The rate at which commits finished");
  field("latency_us", row.latency, "Of a commit");
  field("p99_rounds_us", row.p99_rounds_us, "The p99 of each round");
  field("checkpoints", row.checkpoints);
  field("full_page_images", row.full_page_images,
        "How many were logged in each tenth of the time to the deadline");
  field.added(
      "against_classic", row.against_classic,
      "Its p99 against that of `classic`. Null for `classic` itself, and if the row is not fair");
}

void list_keys(CheckpointResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("method", result.method);
  field("clients", result.workload.clients, "How many clients commit at once");
  field("commit_bytes", result.workload.commit_bytes, "The WAL that each commit writes");
  field("offered_per_second", result.offered_per_second,
        "The fixed rate at which commits were due");
  field("deadline_seconds", result.deadline, "The time that each checkpoint was given");
  field("time_scale", result.time_scale,
        "How many times shorter the deadline is than checkpoint_timeout");
  field("parameters", result.parameters, "`run.options.schedule`, scaled down by `time_scale`");
  field.added("best_schedule", result.best_schedule,
              "The best of the schedules that beat `classic`");
  field("results", result.results, "A row for each schedule");
  field("sweeps", result.sweeps, "The values of checkpoint_flush_after that were tried");
  field("read_back", result.read_back);
}

void list_keys(Slowdown& slowdown, FieldList& field) {
  field.required("after_seconds", slowdown.after,
                 "When the rate fell, counted from the first commit");
  field.required("ratio", slowdown.ratio, "The later rate divided by the earlier");
}

void list_keys(SustainedResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("method", result.method);
  field("clients", result.workload.clients, "How many clients commit at once");
  field("commit_bytes", result.workload.commit_bytes, "The WAL that each commit writes");
  field("slowdown", result.slowdown, "A lasting fall in the rate. Null if there was none");
  list_keys(result.capacity, field, "capacity_commits_per_second",
            "The rate after the slowdown, if there was one");
  field("latency_us", result.latency);
  field("setup_seconds", result.setup,
        "From the probe's start to the first commit, where the series begins");
  field("duration_seconds", result.duration);
  field("window_seconds", result.window, "The length of each window of the series");
  field("series_commits_per_second", result.series, "The rate in each window");
  field("checkpoints", result.checkpoints, "How many checkpoints ran");
  field("bytes_written", result.bytes_written);
  field("write_limit_bytes", result.write_limit_bytes,
        "The most that the probe was allowed to write");
  field("reached_write_limit", result.reached_write_limit, "Whether that limit ended the probe");
  field("read_back", result.read_back);
}

void list_keys(RotationResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("rpm", result.rpm, "The platter's speed");
  field("track_bytes", result.track_bytes, "The size of one track");
  field("period_us", result.period, "The time of one turn");
  field("base_write_us", result.base_write,
        "The time of a write that need not wait for the platter to turn");
  field("lead_us", result.lead, "How far ahead of the head the timed log aims");
  field("log_bytes", result.log_bytes, "The size of the logs that were timed");
  field("commit_bytes", result.commit_bytes, "The WAL that each commit writes");
  field("sequential_commits_per_second", result.sequential.commits.per_second,
        "With a log written as PostgreSQL writes it");
  field("sequential_rounds", result.sequential.commits.rounds,
        "The rate in each round, in time order");
  field("sequential_ci95", result.sequential.commits.ci95,
        "The rate's 95% interval, low then high");
  field("sequential_latency_us", result.sequential.latency);
  field("timed_commits_per_second", result.timed.commits.per_second,
        "With a log that writes to the free block about to pass the head");
  field("timed_rounds", result.timed.commits.rounds, "The rate in each round, in time order");
  field("timed_ci95", result.timed.commits.ci95, "The rate's 95% interval, low then high");
  field("timed_latency_us", result.timed.latency);
  field("crowded_share", result.crowded_share,
        "The share of the crowded log's blocks that were in use");
  field("crowded_commits_per_second", result.crowded.commits.per_second,
        "With the timed log, once it is crowded");
  field("crowded_rounds", result.crowded.commits.rounds, "The rate in each round, in time order");
  field("crowded_ci95", result.crowded.commits.ci95, "The rate's 95% interval, low then high");
  field("crowded_latency_us", result.crowded.latency);
}

void list_keys(DatabaseWorkload& workload, FieldList& field) {
  field("source", workload.source, "`built_in`, or the `source` of the workload file");
  field("commits_per_second", workload.commits_per_second,
        "The rate at which the workload was measured");
  field("wal_bytes_per_second", workload.wal_bytes_per_second, "At that rate");
  field("page_writes_per_second", workload.page_writes_per_second, "At that rate");
  field("page_reads_per_second", workload.page_reads_per_second, "At that rate");
  field("clients", workload.clients, "How many clients may commit at once");
  field("checkpoint_interval_seconds", workload.checkpoint_interval);
  field("record_bytes_per_commit", workload.record_bytes_per_commit,
        "WAL without page images. This and the keys below give the demand at other rates");
  field("image_bytes", workload.image_bytes, "The size of a full-page image");
  field("pages_per_commit", workload.pages_per_commit,
        "Pages that a commit changes, each chosen at random among `hot_pages`");
  field("hot_pages", workload.hot_pages, "How many pages the changes are spread over");
  field("new_pages_per_commit", workload.new_pages_per_commit, "Pages that the tables grow by");
  field("client_time_us", workload.client_time,
        "The time that the server and the client take for a transaction, apart from the disk");
}

void list_keys(DiskUse& use, FieldList& field) {
  field.shared_name = "disk use";
  field("operations_per_second", use.operations,
        "In a ceiling, null if the processors were the limit and not the disk");
  field("bytes_per_second", use.bytes,
        "In a ceiling, null if the processors were the limit and not the disk");
}

void list_keys(GrowthBurst& burst, FieldList& field) {
  field("bytes", burst.bytes, "The size of the burst");
  field("replayed_bytes", burst.replayed_bytes,
        "How much of it was written. Less than `bytes` if space or time was short");
  field("sync_seconds", burst.sync, "The time to sync the whole burst");
}

void list_keys(CapacityStep& step, FieldList& field) {
  field("offered_per_second", step.offered_per_second, "The rate at which commits were due");
  field("achieved_per_second", step.achieved_per_second, "The rate at which commits finished");
  field("latency_us", step.latency,
        "Of a commit. With `growth`, it allows for the burst and has no histogram");
  field("checkpoint_in_time", step.checkpoint_in_time, "Whether the checkpoint kept its deadline");
  field("reads_in_time", step.reads_in_time, "Whether the page reads kept up");
  field("met", step.met, "Whether the step met the target");
  field("wal", step.wal, "What the WAL asked of the disk");
  field("data", step.data, "What the data pages asked of the disk");
  field("reads_per_second", step.reads_per_second, "Page reads. They count in `data` too");
  field("syncs_per_second", step.syncs_per_second);
  field("longest_sync_us", step.longest_sync);
  field("cpu_share", step.cpu_share, "The share of the usable processors that was busy");
  field("stalled_seconds", step.stalled, "How much of the step's time was spent in stalls");
  field("throttled_by", step.throttled_by,
        "The limit that an Amazon EBS volume says it was held to");
  field("growth", step.growth, "A burst of writes from the tables' growth");
}

void list_keys(CapacityResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("workload", result.workload, "The database work that was replayed");
  field("method", result.method);
  field("target_p99_us", result.target_p99, "The p99 that commits had to stay within");
  field(
      "commits_per_second", result.commits_per_second,
      "The capacity: the highest rate that met the target. Null if none did. See docs/capacity.md");
  field("ci95", result.ci95, "The capacity's interval, low then high");
  field("at_least", result.at_least, "True if the search ended before it found the disk's limit");
  field("headroom", result.headroom,
        "The capacity divided by the workload's own rate. Null for the built-in workload");
  field("latency_us", result.latency, "At the workload's own rate. Null for the built-in workload");
  field("limited_by", result.limited_by,
        "What holds the capacity back. See docs/capacity.md#the-limit");
  field("limit_per_second", result.limit_per_second,
        "If that limit is a cap, its size in operations or bytes");
  field("gave_way", result.gave_way, "With two disks, the one that reached its limit");
  field("explanation", result.explanation, "The limit in words");
  field("remedy", result.remedy, "What would raise the capacity");
  field("sync_us", result.sync_time,
        "A synced write on the quiet disk. Three in four were quicker than this");
  field("wal_ceiling", result.wal_ceiling, "The most that the WAL's disk took, flat out");
  field("data_ceiling", result.data_ceiling,
        "The same for the data disk. Null unless that is another disk");
  field("steps", result.steps, "The rates that were tried, in the order in which they ran");
  field("sweeps", result.sweeps, "With `--workload`, the settings that were tried");
}

void list_keys(Probes& results, FieldList& field) {
  for_each_result([&](auto member, const ProbeFacts& facts) {
    // Names and questions are string literals, so they end in a zero byte.
    // NOLINTBEGIN(bugprone-suspicious-stringview-data-usage)
    const char* meaning =
        facts.question.empty() ? "From the command of this name" : facts.question.data();
    field.if_present(facts.name.data(), results.*member, meaning);
    // NOLINTEND(bugprone-suspicious-stringview-data-usage)
  });
}

}  // namespace walprobe::codec
