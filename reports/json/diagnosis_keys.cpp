#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe {

namespace codec {

void list_keys(WaitShare& wait, FieldList& field) {
  field("group", wait.group);
  field("share", wait.share, "Of the sessions' active time, from 0 to 1");
  field("per_second", wait.per_second,
        "Reads; or for `wal_sync` and `replication`, commits that write");
  field("each_us", wait.each, "The mean wait of one such read or commit");
  field("slow", wait.slow, "Whether that is more than an SSD or a network volume takes");
  field("bytes_per_second", wait.bytes_per_second,
        "Of the reads, with those that a cache answered");
  field("flat", wait.flat, "Whether that rate stayed the same throughout, as at a volume's cap");
  field("events", wait.events, "For `contention` and `unknown`: the commonest wait events");
}

void list_keys(ReplicaLag& lag, FieldList& field) {
  field("held_by", lag.held_by, "`none` if it keeps up");
  field("lag_seconds", lag.behind,
        "The age of the last commit that was replayed, or of a subscription's last message");
  field("lag_bytes", lag.bytes,
        "WAL that the replica knows of and has not replayed; there may be more");
}

void list_keys(Flood& flood, FieldList& field) {
  field("kind", flood.kind);
  field("name", flood.name, "The kind in words, or the program's name");
  field("pid", flood.pid, "Of one of its processes");
  field("bytes_per_second", flood.bytes_per_second,
        "Null if its I/O could not be seen, so that it is only a suspect");
}

void list_keys(ServerDevice& device, FieldList& field) {
  field("name", device.name);
  field("holds", device.holds, "`data`, `wal` or `tablespace`");
  field("io_limits", device.io_limits, "The caps that the server's cgroups set");
  list_keys(device.figures, field);
}

void list_keys(LoggedEvent& event, FieldList& field) {
  field("code", event.code);
  field("started_at", event.started_at,
        "In RFC 3339 form. Null if the log does not settle the zone and the year");
  field("logged_at", event.logged_at, "By the log's own clock");
  field("at_seconds", event.at, "Since `clock_start_seconds`");
  field("seconds", event.length);
  field("detail", event.detail, "It may quote the log");
}

void list_keys(SyncPhase& phase, FieldList& field) {
  field("at_seconds", phase.at, "Since `clock_start_seconds`");
  field("seconds", phase.length);
}

void list_keys(Diagnosis& diagnosis, FieldList& field) {
  field.required("kind", diagnosis.kind);
  field.required("schema_version", diagnosis.schema_version);
  field.required("source", diagnosis.source, "`statistics` or `log`");
  field.required("is_disk", diagnosis.is_disk);
  field.required("cause", diagnosis.cause, "The largest; `none` if the server is idle or healthy");
  field("answer", diagnosis.answer, "`is_disk` and `cause` in one sentence");
  field("next", diagnosis.next, "What to do, the most urgent first");
  field("clock_start_seconds", diagnosis.clock_start,
        "The start, since 1970, by the log's own clock or else in UTC");
  field("observed_seconds", diagnosis.observed);
  field("host", diagnosis.host);
  field("server_version", diagnosis.major);
  field("sessions", diagnosis.sessions, "How many sessions were active, on average");
  field("commits_per_second", diagnosis.commits_per_second, "Commits that write");
  field("disk_share", diagnosis.disk_share, "Of the sessions' active time, from 0 to 1");
  field("most_saved_share", diagnosis.most_saved_share,
        "`disk_share`, with the waits for locks whose holders were waiting for the disk");
  field("waits", diagnosis.waits,
        "The largest first. If a replica lags, the waits of the process that causes the lag");
  field("temp_bytes_per_second", diagnosis.temp_bytes_per_second, "How fast temporary files grew");
  field("work_mem", diagnosis.work_mem, "The value in walprobe's own session");
  field("replica", diagnosis.replica, "Null unless it is a standby or a subscriber");
  field("flood", diagnosis.flood, "A bulk job or another program that overloads the disk");
  field("devices", diagnosis.devices, "Empty unless walprobe ran on the server's host");
  field("checkpoints", diagnosis.checkpoints, "The checkpoints in the log");
  field("events", diagnosis.events,
        "In order of time; of each code at most fifty: the first faults, and the longest waits");
  field("sync_phases", diagnosis.sync_phases,
        "The log's time is cut into 200 parts; this has the longest checkpoint sync phase of each");
  field("settings", diagnosis.settings);
  field("findings", diagnosis.findings);
}

}  // namespace codec

std::string diagnosis_schema() {
  Diagnosis sample;
  return codec::schema_of_slot(codec::slot_of(sample), "diagnosis");
}

}  // namespace walprobe
