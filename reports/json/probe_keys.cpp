// The keys under `probes`, but for capacity, watch and the design studies.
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

void list_keys(FilesystemCheck& check, FieldList& field) {
  field.required("name", check.name, "See docs/probes.md#filesystem");
  field.required("passed", check.passed);
  field("detail", check.detail, "What went wrong");
  field("tolerated", check.tolerated, "True if it failed, but the server works all the same");
  field("in_data_directory", check.in_data_directory, "Whether it was made under `--data-dir`");
  field("cure", check.cure);
}

void list_keys(os::Room& room, FieldList& field) {
  field.shared_name = "room";
  field("size_bytes", room.size_bytes, "Less what is reserved for root");
  field("free_bytes", room.free_bytes);
  field("free_inodes", room.free_inodes);
}

void list_keys(FilesystemResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field.since(4, "holds_a_cluster", result.holds_a_cluster,
              "Whether initdb and the server can work here");
  field.since(4, "checks", result.checks);
  field.since(4, "room", result.room, "Of the directory's file system");
  field.since(4, "data_room", result.data_room, "Of `--data-dir`'s, if that is another");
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
  field.since(2, "quickest_leaf_write_us", result.quickest_leaf_write,
              "The time of a write on the quickest leaf device, if there are several");
  field.since(2, "flush_scaling", result.scaling,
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
  field.since(2, "checkpoints", row.checkpoints, "Each checkpoint of the row");
  field.since(2, "stalled_seconds", row.stalled, "How much of the row's time was spent in stalls");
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
  field.since(3, "p99_at_least_us", test.p99_at_least,
              "Where the p99 is the write's and the sync's added up: the larger of the two");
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
  field.since(2, "imported", result.imported,
              "From an import, in place of the other figures. See docs/import.md#fio");
}

void list_keys(DepthRow& row, FieldList& field) {
  field.required("depth", row.depth, "How many reads were in flight");
  list_keys(row.reads, field, "reads_per_second", "Of 8 kB at random, with nothing else running");
  field("reads_beside_commits_per_second", row.reads_beside_commits);
  field("commit_p99_us", row.commit_p99, "Of commits beside the reads. It needs 200 of them");
  field("sync_us", row.sync_time, "The median of those commits' syncs");
}

void list_keys(ReadsResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field.since(4, "latency_us", result.latency, "Of one cold read at a time");
  field.since(4, "sequential_bytes_per_second", result.sequential_bytes_per_second);
  field.since(4, "depths", result.depths, "Rising from 1. See docs/settings.md#scans");
  field.since(4, "file_bytes", result.file_bytes, "The size of the file that was read");
  field.since(4, "offered_per_second", result.commits_per_second, "The commits beside the reads");
  field.since(4, "device_share", result.device_share,
              "The share of the reads that the device counted. Null if it has no counters");
  field.since(4, "cache", result.cache, "Whether a cache under the file answered the reads");
  field.since(4, "cache_evidence", result.cache_evidence, "The reason for `cache`, in words");
  field.since(4, "best_depth", result.best_depth,
              "The least depth that gets most of the disk's speed and does not harm commits");
  field.since(4, "deepest_harmless_depth", result.deepest_harmless);
  field.since(4, "random_to_sequential_ratio", result.random_to_sequential,
              "How many times as long a page takes at random as in sequence");
}

void list_keys(SegmentsResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field.since(4, "sweeps", result.sweeps,
              "The choices of wal_init_zero and wal_recycle that were tried");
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
