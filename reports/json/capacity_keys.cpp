// The keys of the capacity probe.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(DatabaseModel& workload, FieldList& field) {
  field("source", workload.source, "`built_in`, or the `source` of the workload file");
  field("commits_per_second", workload.commits_per_second,
        "The rate at which the workload was measured");
  field("wal_bytes_per_second", workload.wal_bytes_per_second, "At `commits_per_second`");
  field("page_writes_per_second", workload.page_writes_per_second, "At `commits_per_second`");
  field("page_reads_per_second", workload.page_reads_per_second, "At `commits_per_second`");
  field("clients", workload.clients, "How many clients may commit at once");
  field("checkpoint_interval_seconds", workload.checkpoint_interval,
        "The time between checkpoints, unless `max_wal_size` forces one sooner");
  field("record_bytes_per_commit", workload.record_bytes_per_commit,
        "WAL without page images. This key and those below describe the test load. See "
        "docs/capacity.md");
  field("image_bytes", workload.image_bytes, "The size of a full-page image");
  field("pages_per_commit", workload.pages_per_commit,
        "Pages that a commit changes, among `hot_pages`");
  field("hot_pages", workload.hot_pages, "How many pages the changes are spread over");
  field("new_pages_per_commit", workload.new_pages_per_commit, "Pages that the tables grow by");
  field("client_time_us", workload.client_time,
        "The time that the server and the client take for a transaction, apart from the disk");
  field.since(3, "checkpoint_wal_bytes", workload.checkpoint_wal_bytes,
              "The WAL that forces a checkpoint");
  field.since(3, "head_pages", workload.head_pages,
              "The most often changed pages among `hot_pages`");
  field.since(3, "head_share", workload.head_share,
              "The share of the changes that go to `head_pages`");
  field.since(3, "image_share", workload.image_share,
              "The share of first changes that log an image");
  field.since(3, "data_pages", workload.data_pages, "The size of the data");
  field.since(3, "pool_pages", workload.pool_pages,
              "shared_buffers, minus the part that read-only pages occupy");
  field.since(3, "other_misses_per_commit", workload.other_misses_per_commit,
              "Pages that enter shared_buffers only to be read");
  field.since(3, "neighbours", workload.neighbours,
              "The share of a checkpoint's pages that are adjacent to the page written before");
  field.since(3, "evicted_neighbours", workload.evicted_neighbours, "The same for evicted pages");
  field.since(3, "bulk_pages_per_commit", workload.bulk_pages_per_commit,
              "Pages that vacuum and bulk loads write");
  field.since(3, "bulk_neighbours", workload.bulk_neighbours,
              "The share of those pages that are adjacent to the page written before");
  field.since(4, "copied_pages_per_commit", workload.copied_pages_per_commit,
              "The part of `bulk_pages_per_commit` that a bulk load adds as new pages");
  field.since(3, "waited_reads_per_commit", workload.waited_reads_per_commit,
              "Disk reads of the pages that a commit changes");
  field.since(3, "read_bytes", workload.read_bytes, "The mean size of a read");
  field.since(3, "data_files", workload.data_files);
  field.since(4, "second_records_per_commit", workload.second_records_per_commit,
              "Updates that log a lock or a pruning first, and so make redo read their page");
  field.since(3, "redo_bytes_per_cpu_second", workload.redo_bytes_per_cpu_second);
  field.since(3, "played_wal_bytes_per_second", workload.played_wal_bytes_per_second,
              "The WAL that the test load writes at the captured rate");
  field.since(3, "played_page_writes_per_second", workload.played_page_writes_per_second,
              "The pages that the test load writes at the captured rate, not counting a vacuum "
              "that the capture missed");
}

void list_keys(DiskUse& use, FieldList& field) {
  field.shared_name = "disk use";
  field("operations_per_second", use.operations,
        "In a ceiling, null if the processors were the limit and not the disk");
  field("bytes_per_second", use.bytes,
        "In a ceiling, null if the processors were the limit and not the disk");
}

void list_keys(Burst& burst, FieldList& field) {
  field("bytes", burst.bytes, "The size of the burst");
  field("replayed_bytes", burst.replayed_bytes,
        "How much of it was written: all, except in older reports");
  field("sync_seconds", burst.sync, "The time to sync the whole burst");
  field.since(3, "operations", burst.operations,
              "The writes in the burst. Adjacent pages count as one");
}

void list_keys(Split& split, FieldList& field) {
  field("wal", split.wal);
  field("page_writes", split.page_writes);
  field("reads", split.reads);
  field.since(4, "new_segments", split.new_segments, "The part of `wal` that creates new segments");
  field.since(4, "bursts", split.bursts, "The part of `page_writes` that arrives in bursts");
}

void list_keys(CapacityStep& step, FieldList& field) {
  field("offered_per_second", step.offered_per_second, "The rate at which commits were due");
  field("achieved_per_second", step.achieved_per_second, "The rate at which commits finished");
  field("latency_us", step.latency, "The latency of a transaction that commits");
  field("checkpoint_in_time", step.checkpoint_in_time, "Whether the checkpoint kept its deadline");
  field("reads_in_time", step.reads_in_time, "Whether `read_p99_us` met the target");
  field("met", step.met, "Whether the step met the target");
  field("wal", step.wal, "What the WAL asked of the disk");
  field("data", step.data, "What the data pages asked of the disk");
  field("reads_per_second", step.reads_per_second, "Page reads. They count in `data` too");
  field("syncs_per_second", step.syncs_per_second);
  field("longest_sync_us", step.longest_sync);
  field("cpu_share", step.cpu_share, "The share of the usable processors that was busy");
  field("stalled_seconds", step.stalled, "How much of the step's time was spent in stalls");
  field("throttled_by", step.throttled_by, "The limit that an Amazon EBS volume says throttled it");
  field("growth", step.burst,
        "Pages that had no writeback hint and waited for the checkpoint's sync: the tables' "
        "growth, evictions by backends, and bulk writes");
  field.since(3, "read_p99_us", step.read_p99, "The p99 of the reads that no commit waits for");
  field.since(3, "duration_seconds", step.duration,
              "Less than planned if the step was stopped early");
  field.since(3, "long", step.is_long, "Whether this was a long step, which confirms the capacity");
  field.since(3, "cpu_wait_us", step.cpu_wait,
              "The p99 of how late an idle client woke for a commit");
  field.since(4, "making_segments_seconds", step.making_segments,
              "The time for which creating WAL segments blocked all commits");
}

void list_keys(Doubt& doubt, FieldList& field) {
  field.shared_name = "doubt";
  field("why", doubt.why, "What was not shown");
  field("proof", doubt.proof, "What would show it");
  field("above_per_second", doubt.above_per_second, "The doubt applies only to rates above this");
}

void list_keys(Slowed& slowed, FieldList& field) {
  field("before_per_second", slowed.before_per_second, "The capacity that the search had found");
  field("share", slowed.share, "The share of its speed that the disk kept; 0 if not known");
}

void list_keys(CapacityResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("workload", result.workload, "The test load");
  field("method", result.method);
  field("target_p99_us", result.target_p99, "The p99 that commits had to stay within");
  field("commits_per_second", result.commits_per_second,
        "The capacity: the rate at which the p99 meets the target. Null if none did. See "
        "docs/capacity.md");
  field("ci95", result.ci95, "The capacity's interval, low then high");
  field("at_least", result.at_least, "True if the search ended before it found the disk's limit");
  field("headroom", result.headroom,
        "The capacity divided by the workload's own rate. Null for the built-in workload");
  field("latency_us", result.latency, "At the workload's own rate. Null for the built-in workload");
  field("limited_by", result.limited_by,
        "What limits the capacity. See docs/capacity.md#the-limit");
  field("limit_per_second", result.limit_per_second,
        "If that limit is a cap, its size in operations or bytes");
  field("gave_way", result.limiting_disk, "With two disks, the one that reached its limit");
  field("explanation", result.explanation, "The limit in words");
  field("remedy", result.remedy, "What would raise the capacity");
  field("sync_us", result.sync_time, "A synced write on the idle disk: the 75th percentile");
  field("wal_ceiling", result.wal_ceiling,
        "The most that the WAL's disk handled under full-speed writes");
  field("data_ceiling", result.data_ceiling,
        "The same for the data disk. Null unless that is another disk");
  field("steps", result.steps, "The rates that were tried, in the order in which they ran");
  field("sweeps", result.sweeps, "Tests of settings. Only earlier releases wrote these");
  field.since(3, "enough", result.enough,
              "Whether the disk handles `required_headroom` times the peak. Null for the built-in "
              "workload. Only earlier releases wrote `too_close`");
  field.since(3, "required_headroom", result.required_headroom, "`--min-headroom`, or 1");
  field.since(3, "unplayed", result.untested,
              "Why the real load may be heavier than the test load. `enough` is then never `yes`");
  field.since(3, "confirmed", result.confirmed, "Whether a long step confirmed the capacity");
  field.since(3, "out_of_time", result.out_of_time,
              "True if no rate had passed when time ran out, and lower rates were not tried");
  field.since(3, "cheaper_per_second", result.cheaper_per_second,
              "The capacity with less demanding assumptions where the capture is unclear. It is "
              "an estimate, and lies within `ci95`");
  field.since(3, "split", result.split,
              "Shares of what the limiting step asked of the disk: of its bytes if those are the "
              "limit, and otherwise of its operations");
  field.since(3, "needs", result.needs,
              "If the disk is not enough: a volume that would be, assuming this disk's sync time");
  field.since(3, "writeback_seconds", result.writeback, "How long this kernel keeps a page dirty");
  field.since(4, "changes", result.changes,
              "With `--workload`, the advised settings. All steps ran with them");
  field.since(4, "unchanged", result.unchanged,
              "A long step without `changes`, at `required_headroom`");
  field.since(4, "enough_needs_changes", result.enough_needs_changes,
              "Whether `enough` is `yes` only with `changes`");
  field.since(4, "unchanged_per_second", result.unchanged_per_second,
              "The estimated capacity without `changes`");
  field.since(4, "slowed", result.slowed,
              "Set if the disk slowed down later in the run, which lowers the capacity");
  field.since(4, "doubt", result.doubt,
              "Why the capacity is unproven, so that no limit on it can pass. Otherwise null");
  field.since(4, "no_room", result.no_room,
              "Why the database does not fit on the volume. Null if it fits");
  field.since(4, "enough_is_close", result.enough_is_close,
              "Whether noise could have given the other answer");
  field.since(4, "why_unproven", result.why_unproven, "Why `enough` is `unproven`");
}

}  // namespace walprobe::codec
