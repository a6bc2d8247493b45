// The keys of a watch, and of others' use of the disk.
#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(DiskTraffic& traffic, FieldList& field) {
  field("operations_per_second", traffic.operations_per_second);
  field("bytes_per_second", traffic.bytes_per_second);
  field("busy_fraction", traffic.busy_share);
}

void list_keys(ProcessIo& process, FieldList& field) {
  field("name", process.name);
  field("pid", process.pid);
  field("bytes_per_second", process.bytes_per_second);
}

void list_keys(DeviceUse& use, FieldList& field) {
  field("probe", use.probe);
  field("before", use.before);
  field("after", use.after);
  field("during", use.during);
  field("unexplained_bytes_per_second", use.unexplained_bytes_per_second);
  field("processes", use.processes);
}

void list_keys(OtherIo& others, FieldList& field) {
  field("bytes_per_second", others.bytes_per_second);
  field("operations_per_second", others.operations_per_second);
  field("busy_fraction", others.busy_share);
  field("probes", others.probes);
  field("processes", others.processes);
}

void list_keys(StallEvidence& evidence, FieldList& field) {
  field("not_running_us", evidence.not_running);
  field("queued_us", evidence.queued);
  field("throttled_us", evidence.throttled);
  field("stolen_us", evidence.stolen);
  field("traffic", evidence.traffic);
  field("stuck_us", evidence.stuck);
  field("io_limits", evidence.io_limits);
  field("rebuilding", evidence.rebuilding);
  field("processes", evidence.processes);
}

void list_keys(WatchedStall& stall, FieldList& field) {
  field("started_at", stall.started_at);
  field("at_seconds", stall.at);
  field("duration_us", stall.duration);
  field("cause", stall.cause);
  field("explanation", stall.explanation);
  field("evidence", stall.evidence);
}

void list_keys(StallTotal& total, FieldList& field) {
  field("cause", total.cause);
  field("count", total.count);
  field("duration_seconds", total.duration);
}

void list_keys(DeviceFigures& figures, FieldList& field) {
  field("traffic", figures.traffic);
  field("write_us", figures.write_time);
  field("flush_us", figures.flush_time);
  field("queue", figures.queue);
  field("pressure_fraction", figures.pressure);
}

void list_keys(WatchResult& result, FieldList& field) {
  list_keys(result.outcome, field);
  field("passive", result.passive);
  field("threshold_us", result.threshold);
  field("interval_us", result.interval);
  field("latency_us", result.latency);
  field("series", result.series);
  field("longest_wait_us", result.longest_wait);
  field("blocked_us", result.blocked);
  field("stalls", result.stalls);
  field("totals", result.totals);
  field("last_stall_at", result.last_stall_at);
  field("period_seconds", result.period);
  field("device", result.device);
  field("updated_at", result.updated_at);
}

}  // namespace walprobe::codec
