// The keys of a watch, and of others' use of the disk.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(DiskTraffic& traffic, FieldList& field) {
  field.shared_name = "traffic";
  field("operations_per_second", traffic.operations_per_second);
  field("bytes_per_second", traffic.bytes_per_second);
  field("busy_fraction", traffic.busy_share, "The share of the time in which the device was busy");
  field.since(3, "reads_per_second", traffic.reads_per_second,
              "How many of the operations are reads");
}

void list_keys(ProcessIo& process, FieldList& field) {
  field.shared_name = "process";
  field("name", process.name,
        "All processes of this name are counted together, unless one did two thirds of their I/O");
  field("pid", process.pid, "Of the heaviest of them");
  field("bytes_per_second", process.bytes_per_second,
        "Their I/O, which may be on any disk, but no more than this disk did");
  field.since(3, "count", process.count, "How many they are");
}

void list_keys(DeviceUse& use, FieldList& field) {
  field("probe", use.probe);
  field("before", use.before, "Just before the probe, while walprobe did nothing");
  field("after", use.after, "Just after the probe, while walprobe did nothing");
  field("during", use.during, "During the probe, with walprobe's own I/O");
  field("unexplained_bytes_per_second", use.unexplained_bytes_per_second,
        "The part of `during` that walprobe's own I/O does not account for");
  field("processes", use.processes, "The heaviest other processes");
}

void list_keys(OtherIo& others, FieldList& field) {
  field("bytes_per_second", others.bytes_per_second);
  field("operations_per_second", others.operations_per_second,
        "Null if the other I/O was seen only while a probe ran");
  field("busy_fraction", others.busy_share,
        "The share of the time in which it kept the device busy. Null as above");
  field("probes", others.probes, "The probes that it disturbed");
  field("processes", others.processes, "The heaviest other processes");
}

void list_keys(StallEvidence& evidence, FieldList& field) {
  field("not_running_us", evidence.not_running, "For how long walprobe itself was not running");
  field("queued_us", evidence.queued, "For how long it waited for a processor");
  field("throttled_us", evidence.throttled, "For how long a cgroup's CPU quota held it back");
  field("stolen_us", evidence.stolen, "For how long the hypervisor took the processor");
  field("traffic", evidence.traffic, "Null if the device has no counters");
  field("stuck_us", evidence.stuck,
        "The longest time in which the device had work and finished none");
  field("io_limits", evidence.io_limits, "The caps that cgroups set on the devices");
  field("rebuilding", evidence.rebuilding, "RAID arrays that were rebuilding");
  field("processes", evidence.processes, "The heaviest other processes");
  field.since(3, "discard_us", evidence.discarding, "The time that discards took, added up");
}

void list_keys(WatchedStall& stall, FieldList& field) {
  field("started_at", stall.started_at, "In RFC 3339 form");
  field("at_seconds", stall.at, "Since the watch began");
  field("duration_us", stall.duration);
  field("cause", stall.cause, "See docs/watch.md");
  field("explanation", stall.explanation, "The cause in words");
  field("evidence", stall.evidence, "What was seen while the stall lasted");
}

void list_keys(StallTotal& total, FieldList& field) {
  field("cause", total.cause);
  field("count", total.count);
  field("duration_seconds", total.duration);
}

void list_keys(Requests& requests, FieldList& field) {
  field.shared_name = "requests";
  field("per_second", requests.per_second);
  field("bytes_per_second", requests.bytes_per_second);
  field("mean_us", requests.time);
}

void list_keys(DeviceWindow& window, FieldList& field) {
  field("at_seconds", window.at, "Since the start");
  field("length_seconds", window.length);
  field("reads_per_second", window.reads_per_second);
  field("writes_per_second", window.writes_per_second);
  field("bytes_per_second", window.bytes_per_second);
  field("wait_us", window.wait, "The mean time of the slowest kind: reads, writes or flushes");
  field("busy_fraction", window.busy_share);
  field("queue", window.queue);
}

void list_keys(DeviceFigures& figures, FieldList& field) {
  field("traffic", figures.traffic);
  field("write_us", figures.write_time, "The mean time of a write");
  field("flush_us", figures.flush_time, "The mean time of a flush");
  field("queue", figures.queue,
        "The mean length of the device's queue; of several devices, the longest");
  field("pressure_fraction", figures.pressure,
        "The share of the time in which some task on the host waited for any disk");
  field.since(3, "reads", figures.reads);
  field.since(3, "writes", figures.writes);
  field.since(3, "discards_per_second", figures.discards_per_second);
  field.since(3, "windows", figures.windows, "The figures over time, in at most 120 windows");
  field.since(3, "processes", figures.processes,
              "The heaviest other processes, in their busiest seconds");
  field.since(3, "state", figures.state, "See docs/diagnose.md");
  field.since(
      3, "strained_seconds", figures.strained,
      "For how long the device was busy and not `normal`. Null if that was too short to matter");
  field.since(3, "summary", figures.summary, "The state in words");
}

void list_keys(WatchResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("passive", result.passive, "True if the watch wrote nothing");
  field("threshold_us", result.threshold, "A wait this long is a stall");
  field("interval_us", result.interval, "The mean time between commits");
  field("latency_us", result.latency, "Of a commit");
  field("series", result.series,
        "Commit latency over time. If `passive`, that of the device's reads or writes, whichever "
        "is slower");
  field("longest_wait_us", result.longest_wait, "The longest wait that counts against the disk");
  field("blocked_us", result.blocked, "The length so far of a wait that has not ended");
  field("stalls", result.stalls, "The longest hundred, in time order");
  field("totals", result.totals, "All the stalls, added up by cause");
  field("last_stall_at", result.last_stall_at, "When the latest stall was");
  field("period_seconds", result.period, "The time between stalls, if they come regularly");
  field("device", result.device, "The device's figures for all processes, over the whole watch");
  field("updated_at", result.updated_at, "When this result was written");
  field.since(3, "health", result.health, "`slow` is steady slowness, with or without stalls");
  field.since(3, "answer", result.answer, "The health in one sentence");
}

}  // namespace walprobe::codec
