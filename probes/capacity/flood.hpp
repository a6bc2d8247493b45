// A cloud volume declares no limits. They show when it is sent all that it will take.
#pragma once

#include "database/modelled_volume.hpp"
#include "os/files/aligned_buffer.hpp"
#include "probes/probe.hpp"
#include "probes/token_bucket.hpp"

namespace walprobe::probes {

class Flood {
 public:
  // Makes a file in the directory.
  Flood(const Context& context, os::Directory& directory);

  // What three in four synced rewrites of one page stay within, before any flood.
  Micros time_sync(SyncMethod method);
  // Goes on past a token bucket's burst, if that ends within the time.
  void find_ceilings(Nanos time);
  const database::Volume& volume() const { return volume_; }
  const DiskUse& ceilings() const { return volume_.caps; }
  // False where the disk could not be flooded, as without direct I/O.
  bool has_flooded() const { return has_flooded_; }
  // Empties any bucket that `demand` comes near, so that a step cannot live on saved tokens.
  void spend_tokens(const DiskUse& demand);

 private:
  using Settled = std::function<bool(const std::vector<double>& rounds)>;
  struct Pace {
    double writes_per_second = 0;
    Seconds saved{};  // What the disk let through beyond that pace, as time at that pace.
  };
  // Null if the processors were the limit.
  std::optional<Pace> write_flat_out(std::uint64_t bytes_each, Nanos time, Nanos turn,
                                     const Settled& settled);

  const Context& context_;
  os::Directory& directory_;
  std::uint64_t file_bytes_;
  os::AlignedBuffer noise_;
  std::unique_ptr<os::File> file_;  // Null without direct I/O.
  std::atomic<std::uint64_t> writes_ = 0;
  database::Volume volume_;
  bool has_flooded_ = false;
};

}  // namespace walprobe::probes
