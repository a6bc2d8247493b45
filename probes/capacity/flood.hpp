// A cloud volume declares no limits. They show when it is sent all that it will take.
#pragma once

#include "os/aligned_buffer.hpp"
#include "probes/probe.hpp"

namespace walprobe::probes {

// In large writes, with no credits left.
Seconds time_to_write(double bytes, const DiskUse& ceiling);

class Flood {
 public:
  // Makes a file in the directory.
  Flood(const Context& context, os::Directory& directory);

  // What three in four synced rewrites of one page stay within, before any flood.
  Micros time_sync(SyncMethod method);
  // Goes on past a token bucket's burst, if that ends within the time.
  void find_ceilings(Nanos time);
  const DiskUse& ceilings() const { return ceilings_; }
  // Empties any bucket that `demand` comes near, so that a step cannot live on saved tokens.
  void spend_tokens(const DiskUse& demand);

 private:
  using Settled = std::function<bool(const std::vector<double>& rounds)>;
  // Writes a second. Null if the processors were the limit.
  std::optional<double> pour(std::uint64_t bytes_each, Nanos time, Nanos turn,
                             const Settled& settled);

  const Context& context_;
  os::Directory& directory_;
  std::uint64_t file_bytes_;
  os::AlignedBuffer noise_;
  std::unique_ptr<os::File> file_;  // Null without direct I/O.
  std::atomic<std::uint64_t> writes_ = 0;
  DiskUse ceilings_;
};

}  // namespace walprobe::probes
