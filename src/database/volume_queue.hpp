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

  // Queues a request, and returns the time at which it has passed both caps.
  Seconds admit(Seconds now, Cause cause, double operations, double bytes);

  // Adds buffered writes, which `feed` admits later. Linux keeps only a limited number of them in
  // flight. The rest wait in its cache, where they delay no other request.
  void write_back(Cause cause, const Writes& writes) { waiting_.emplace_back(cause, writes); }
  // Admits as many waiting writes as the queue has room for. Returns when to call it again, or null
  // if no writes are left.
  std::optional<Seconds> feed(Seconds now);
  // How many calls of `write_back` are not yet wholly admitted.
  std::size_t waiting() const { return waiting_.size(); }
  // The time at which every admitted request has passed both caps.
  Seconds clear_at(Seconds now) const { return std::max({now, operations_until_, bytes_until_}); }

  // Call this for a late request. It blames the work that was admitted since the volume was last
  // idle, and `blame` returns the totals as shares.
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
