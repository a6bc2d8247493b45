// Finds the smallest modelled volume on which a database meets its latency target.
#pragma once

#include "database/modelled_volume.hpp"

namespace walprobe {

struct VolumeGoal {
  double headroom = 2;
  Micros target_p99 = 20ms;
  Micros sync_time = 1ms;
  Seconds writeback = database::kUsualWriteback;
};

// The caps that Amazon's gp3 and Azure's Premium SSD v2 include in their base price.
constexpr DiskUse kBaselineVolume{3000, 125 * kMiB};

namespace database {

// With vm.dirty_background_bytes this low, bursts are too small to delay a commit noticeably.
constexpr std::uint64_t kSmallDirtyLimitBytes = kMiB;

// What is stored on the volume that is being sized. With `wal` or `data`, the other part is on a
// second volume that has no caps.
enum class Contents { everything, wal, data };

struct Trial {
  TestPeriod period;
  Micros latency{};
  Micros target{};
  std::optional<std::uint64_t> dirty_limit_bytes;
};

// The commit rate that a volume is sized for: the peak times the headroom, plus a margin because
// real servers may reach only kProvenShare of the model's rate.
double rate_to_hold(const DatabaseModel& model, const VolumeGoal& goal);
Trial trial_of(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal);

bool holds_with(const Trial& trial, const DiskUse& caps, Contents contents = Contents::everything);
// The lowest caps that pass the trial, as round figures that a cloud sells together. Null if even a
// volume with no caps would fail.
std::optional<DiskUse> least_caps(const Trial& trial, Contents contents = Contents::everything);
// The price of the caps, in units of one IOPS. Bandwidth is converted at the ratio of the clouds'
// prices.
double price_of(const DiskUse& caps);
// Which kinds of work make the cap `measure` as high as it is.
Split split_of(const Trial& trial, const DiskUse& caps, std::optional<double> DiskUse::* measure);

// For a trial that fails even without caps, these find the highest latency and the fewest clients
// with which it would pass. Each returns null if that change alone cannot help.
std::optional<Micros> slowest_latency(Trial trial);
std::optional<unsigned> fewest_clients(Trial trial);

}  // namespace database
}  // namespace walprobe
