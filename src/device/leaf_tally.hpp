#pragma once

#include "device/activity.hpp"

namespace walprobe::device {

// What the leaf devices did during a probe's turns. The counters include other processes' work and
// the scheduler's delays, so each turn is judged apart. Every result is null without counters.
class LeafTally {
 public:
  void add_unsynced(const LeafActivity& before, const LeafActivity& after, std::uint64_t bytes);
  void add_synced(const LeafActivity& before, const LeafActivity& after, std::uint64_t syncs);

  // Bytes that the devices took, for each byte written without a sync.
  std::optional<double> share_written() const;
  // The write time at the quickest leaf, or 0 if one took no writes. Null with a single leaf.
  std::optional<Micros> quickest_write() const;
  std::optional<double> flushes_per_sync() const;
  // The time of one flush in the quicker turns. Null if most syncs send none.
  std::optional<Micros> flush_time() const;

 private:
  struct FlushTime {
    Micros total{};
    double flushes = 0;

    Micros each() const { return total / flushes; }
  };

  std::vector<double> shares_written_;
  std::vector<double> quickest_writes_;
  std::vector<double> flushes_per_sync_;
  std::vector<FlushTime> flush_times_;
};

}  // namespace walprobe::device
