// The kernel's counters of what the devices did, for every process.
#pragma once

#include "device/system.hpp"
#include "device/target.hpp"

namespace walprobe::device {

// Of one leaf device: since boot, or between two readings.
struct Activity {
  std::uint64_t sectors_written = 0;  // Of 512 bytes.
  std::uint64_t flushes = 0;
  std::chrono::milliseconds flush_time{};
  std::uint64_t sectors_read = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::chrono::milliseconds read_time{};
  std::chrono::milliseconds write_time{};
  std::chrono::milliseconds busy{};
  std::uint64_t in_flight = 0;
  std::uint64_t discards = 0;
  std::chrono::milliseconds discard_time{};
  std::chrono::milliseconds queued{};  // Between two readings: the leaf's `request_time`.

  std::uint64_t operations() const { return reads + writes + discards; }
  std::chrono::milliseconds request_time() const { return read_time + write_time + discard_time; }
  std::uint64_t bytes() const { return 512 * (sectors_read + sectors_written); }
  Activity& operator+=(const Activity& more);
};
using LeafActivity = std::vector<Activity>;

class DeviceCounters {
 public:
  DeviceCounters(const System& system, const Target& target);

  // One for each leaf. Empty unless all of them are counted.
  LeafActivity read() const;
  bool counts_flushes() const { return counts_flushes_; }

 private:
  const System& system_;
  std::vector<std::vector<std::string>> files_;  // Of each leaf.
  bool counts_flushes_ = true;
};

// How many of the leaves take each write: two for a mirror, and one for anything but a mirror.
double copies_in(const Target& target);

// Empty if the two readings have different numbers of leaves.
LeafActivity each_between(const LeafActivity& before, const LeafActivity& after);
// What the volume on these leaves did. `busy` and `queued` are the busiest leaf's. A write that has
// `copies` counts once, and takes as long as on the slowest leaf.
Activity as_one_volume(const LeafActivity& leaves, double copies);
// That, with every copy counted.
Activity activity_between(const LeafActivity& before, const LeafActivity& after);

// Follows readings, to see how long a device has had requests in flight and completed none.
class StuckTimer {
 public:
  Nanos stuck_for(Nanos now, const LeafActivity& reading);

 private:
  LeafActivity last_;
  std::vector<Nanos> since_;
};

// One for each leaf. Empty unless all of them count their flushes.
LeafActivity leaf_activity(const Target& target, const System& system = {});
// Flushes that the leaf devices have completed so far. Null where they are not counted.
std::optional<std::uint64_t> flush_count(const Target& target, const System& system = {});

// Software RAID arrays of the stack that are rebuilding or being checked, as "md0 (recover)".
std::vector<std::string> rebuilding_arrays(const System& system, const Target& target);

}  // namespace walprobe::device
