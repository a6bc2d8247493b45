// The least modelled volume that holds a database.
#pragma once

#include "database/modelled_volume.hpp"

namespace walprobe {

struct VolumeGoal {
  double headroom = 2;
  Micros target_p99 = 20ms;
  Micros sync_time = 1ms;
  Seconds writeback = database::kUsualWriteback;
};

// Where Amazon's gp3 and Azure's Premium SSD v2 begin.
constexpr DiskUse kBaselineVolume{3000, 125 * kMiB};

namespace database {

// So small a vm.dirty_background_bytes leaves no burst that a commit would notice.
constexpr std::uint64_t kSmallDirtyLimitBytes = kMiB;

// What a volume is to hold. For the last two, the other part has a volume without caps.
enum class Contents { everything, wal, data };

struct Trial {
  Stretch stretch;
  Micros latency{};
  Micros target{};
  std::optional<std::uint64_t> dirty_limit_bytes;
};

// A volume must hold more than was asked, by as much as real servers may fall short of the model.
double rate_to_hold(const DatabaseModel& model, const VolumeGoal& goal);
Trial trial_of(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal);

bool holds_with(const Trial& trial, const DiskUse& caps, Contents contents = Contents::everything);
// Round figures that a cloud sells together. Null if even a volume with no caps would not do.
std::optional<DiskUse> least_caps(const Trial& trial, Contents contents = Contents::everything);
// In IOPS, at what the clouds charge for each of the two.
double price_of(const DiskUse& caps);
// What makes one of these caps as high as it is.
Split split_of(const Trial& trial, const DiskUse& caps, std::optional<double> DiskUse::* measure);

// For a trial that no volume holds. Each is null if changing that alone cannot help.
std::optional<Micros> slowest_latency(Trial trial);
std::optional<unsigned> fewest_clients(Trial trial);

}  // namespace database
}  // namespace walprobe
