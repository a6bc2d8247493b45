// The keys of the design studies, and of their sweeps of settings.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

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
  field.since(2, "checkpoints", trial.checkpoints);
}

void list_keys(Sweep& sweep, FieldList& field) {
  field.shared_name = "sweep";
  field("aim", sweep.aim, "What the trials are judged by");
  field("method", sweep.method);
  list_keys(sweep.workload, field);
  field("trials", sweep.trials,
        "One for each value of the setting. The first has the run's own value");
  field.since(2, "winner", sweep.winner,
              "The position in `trials`, from 0, of the one that beat the first. Null if none did");
  field.since(2, "conclusion", sweep.conclusion, "The result in words");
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
  field.since(
      2, "against_classic", row.against_classic,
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
  field.since(2, "best_schedule", result.best_schedule,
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

}  // namespace walprobe::codec
