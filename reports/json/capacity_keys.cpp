// The keys of the capacity probe.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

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

}  // namespace walprobe::codec
