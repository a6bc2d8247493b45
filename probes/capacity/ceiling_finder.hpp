// Measures a disk's ceilings, in operations and in bytes per second, by writing at full speed. A
// cloud volume does not declare its limits, so this is the only way to learn them.
#pragma once

#include "database/modelled_volume.hpp"
#include "os/files/aligned_buffer.hpp"
#include "probes/probe.hpp"
#include "probes/token_bucket.hpp"

namespace walprobe::probes {

class CeilingFinder {
 public:
  // Creates the file to write to in `directory`.
  CeilingFinder(const Context& context, os::Directory& directory);

  // The 75th percentile of the time to rewrite and sync one page. Call it before `find_ceilings`,
  // while the disk is still idle.
  Micros time_sync(SyncMethod method);
  // Keeps writing until the volume's burst credits are used up, or until `time` is over.
  void find_ceilings(Nanos time);
  const database::Volume& volume() const { return volume_; }
  const DiskUse& ceilings() const { return volume_.caps; }
  // False if full-speed writes were not possible, for example without direct I/O.
  bool has_measured() const { return has_measured_; }
  // Uses up the burst credits of each ceiling that `demand` comes near, so that the next step
  // cannot pass on saved credits.
  void spend_burst_credits(const DiskUse& demand);

 private:
  using Settled = std::function<bool(const std::vector<double>& rounds)>;
  struct Pace {
    double writes_per_second = 0;
    // The burst credits: the writes that the disk took beyond that rate, as time at that rate.
    Seconds saved{};
  };
  // Null if the CPUs or the write limit ended the test, so that the rate is not the disk's.
  std::optional<Pace> write_at_full_speed(std::uint64_t bytes_each, Nanos time, Nanos turn,
                                          const Settled& settled);

  const Context& context_;
  os::Directory& directory_;
  std::uint64_t file_bytes_;
  os::AlignedBuffer noise_;
  std::unique_ptr<os::File> file_;  // Null without direct I/O.
  std::atomic<std::uint64_t> writes_ = 0;
  database::Volume volume_;
  bool has_measured_ = false;
};

}  // namespace walprobe::probes
