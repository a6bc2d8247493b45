// Results of the `alignment` and `cache` probes.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

enum class DirectIo { supported, unsupported, buffered };
constexpr auto names_of(DirectIo) { return names("supported", "unsupported", "buffered"); }

struct AlignmentResult {
  Outcome outcome;
  std::optional<DirectIo> direct_io;
  // The least that a direct write needs. Null unless `direct_io` is `supported`.
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> offset_bytes;
  // What statx says, where it says anything.
  std::optional<std::uint64_t> claimed_memory_bytes;
  std::optional<std::uint64_t> claimed_offset_bytes;
  // A misaligned write was refused, so the figures were confirmed and nothing falls back in
  // silence.
  bool enforced = false;
  std::optional<std::string> evidence;

  void fields(auto& field) {
    outcome.fields(field);
    field("direct_io", direct_io);
    field("memory_bytes", memory_bytes);
    field("offset_bytes", offset_bytes);
    field("claimed_memory_bytes", claimed_memory_bytes);
    field("claimed_offset_bytes", claimed_offset_bytes);
    field("enforced", enforced);
    field("evidence", evidence);
  }
};

enum class CacheBehaviour { none, flushed, absorbing, unknown };
constexpr auto names_of(CacheBehaviour) { return names("none", "flushed", "absorbing", "unknown"); }

// Rewrites of one block with a pause before each.
struct PacedWrites {
  Micros pause{};
  Micros period{};  // The commonest time from the end of one write to the end of the next.

  void fields(auto& field) {
    field.required("pause_us", pause);
    field.required("period_us", period);
  }
};

// Every timing is of rewrites of one block.
struct CacheResult {
  Outcome outcome;
  CacheBehaviour behaviour = CacheBehaviour::unknown;
  std::optional<double> rpm;  // With `none`.
  std::optional<std::uint64_t> write_bytes;
  // Whether a write was seen to go to the device before any sync.
  bool writes_reach_device = false;
  Latency unsynced_write;
  Latency synced_write;  // A write and its fdatasync.
  Latency sync;          // That fdatasync alone.
  // The first has no pause. Empty unless writes are as slow as a platter.
  std::vector<PacedWrites> paced_writes;
  // From the leaf devices' counters.
  std::optional<double> flushes_per_sync;
  std::optional<Micros> device_flush;
  // What a write and a flush cost when nothing disturbs them. Null where that cannot be told.
  std::optional<Micros> write_cost;
  std::optional<Micros> flush_cost;

  void fields(auto& field) {
    outcome.fields(field);
    field("behaviour", behaviour);
    field("rpm", rpm);
    field("write_bytes", write_bytes);
    field("writes_reach_device", writes_reach_device);
    field("unsynced_write_latency_us", unsynced_write);
    field("synced_write_latency_us", synced_write);
    field("sync_latency_us", sync);
    field("paced_writes", paced_writes);
    field("flushes_per_sync", flushes_per_sync);
    field("device_flush_us", device_flush);
    field("write_cost_us", write_cost);
    field("flush_cost_us", flush_cost);
  }
};

}  // namespace walprobe
