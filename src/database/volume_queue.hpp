// The queue of a modelled volume, in simulated time.
#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "database/modelled_volume.hpp"

namespace walprobe::database {

enum class Cause { wal, new_segments, hinted_pages, bursts, reads };

class VolumeQueue {
 public:
  VolumeQueue(const Volume& volume, Seconds start)
      : volume_(volume), operations_until_(start), bytes_until_(start) {}

  // When the request has got past both caps.
  Seconds admit(Seconds now, Cause cause, double operations, double bytes);

  // Linux keeps only so many buffered writes in flight. The rest wait in its cache, where they are
  // in nobody's way.
  void write_back(Cause cause, const Writes& writes) { waiting_.emplace_back(cause, writes); }
  // Admits those that there is room for. Returns when to call it again, unless none are left.
  std::optional<Seconds> feed(Seconds now);
  // How many calls of `write_back` are not yet wholly admitted.
  std::size_t waiting() const { return waiting_.size(); }
  // When all that was admitted has got past both caps.
  Seconds clear_at(Seconds now) const { return std::max({now, operations_until_, bytes_until_}); }

  // Puts a late request down to the work that has come since the volume last had nothing to do.
  void take_blame();
  std::optional<Split> blame() const;

 private:
  using ByCause = std::array<double, 5>;

  Volume volume_;
  Seconds operations_until_;
  Seconds bytes_until_;
  std::deque<std::pair<Cause, Writes>> waiting_;
  ByCause since_idle_{};
  ByCause blamed_{};
};

}  // namespace walprobe::database
