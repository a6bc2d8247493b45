// Results of the `methods` and `sizes` probes.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

struct MethodRow {
  SyncMethod method = SyncMethod::fdatasync;
  bool direct = false;
  Workload workload;
  Outcome outcome;
  Rate commits;
  Latency latency;
  Latency sync_latency;  // Write and sync together, since open_* pays in the write.
  std::optional<double> commits_per_sync;
  std::optional<double> flushes_per_sync;  // As the leaf devices count them.

  void fields(auto& field) {
    field.required("method", method);
    field("direct", direct);
    workload.fields(field);
    outcome.fields(field);
    commits.fields(field, "commits_per_second");
    field("latency_us", latency);
    field("sync_latency_us", sync_latency);
    field("commits_per_sync", commits_per_sync);
    field("flushes_per_sync", flushes_per_sync);
  }
};

struct MethodsResult {
  Outcome outcome;
  std::vector<MethodRow> results;
  // The first workload's writes with no sync at all: what a method that skips it would cost.
  std::optional<Latency> unsynced_write;
  std::optional<Micros> segment_creation;
  std::optional<std::uint64_t> segment_bytes;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("results", results);
    field("unsynced_write_latency_us", unsynced_write);
    field("segment_creation_us", segment_creation);
    field("segment_bytes", segment_bytes);
    field("read_back", read_back);
  }
};

struct SizeRow {
  SyncMethod method = SyncMethod::fdatasync;
  bool direct = false;
  unsigned writes = 1;
  std::uint64_t write_bytes = kPageBytes;
  Outcome outcome;  // Skipped if the device refuses the size.
  Rate operations;
  Latency latency;

  void fields(auto& field) {
    field.required("method", method);
    field("direct", direct);
    field.required("writes", writes);
    field.required("write_bytes", write_bytes);
    outcome.fields(field);
    operations.fields(field, "ops_per_second");
    field("latency_us", latency);
  }
};

struct SizesResult {
  Outcome outcome;
  std::vector<SizeRow> results;

  void fields(auto& field) {
    outcome.fields(field);
    field("results", results);
  }
};

}  // namespace walprobe
