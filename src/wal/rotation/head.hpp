#pragma once

#include <deque>
#include <functional>

#include "wal/rotation/geometry.hpp"

namespace walprobe::wal {

// Tells from the clock where a platter's head is. Every completed write corrects it, so that errors
// in the geometry, and the skew between tracks, never add up.
class Head {
 public:
  explicit Head(const Geometry& geometry)
      : geometry_(geometry), lead_(geometry.lead), near_lead_(geometry.near_lead) {}

  // The first offset that a write issued now can reach without waiting a turn. It lies less than
  // two tracks past the last write. `first_free` says where a write aimed at an offset would land.
  std::uint64_t aim(
      Nanos now, const std::function<std::uint64_t(std::uint64_t)>& first_free = std::identity{});
  // Whether a write that was aimed so waited a turn all the same.
  bool missed(std::uint64_t offset, std::uint64_t bytes, Nanos issued, Nanos done) const;
  // A write that ended at this offset has returned.
  void saw(std::uint64_t end_offset, Nanos done);
  // Lengthens the lead of the last aim while misses are common, and lets it fall back when they are
  // rare.
  void adapt(bool missed);

  Micros lead() const { return lead_; }

 private:
  struct Sighting {
    double offset;
    Nanos time;
  };

  double position(Nanos now) const;

  Geometry geometry_;
  Micros lead_;
  Micros near_lead_;
  bool aimed_near_ = false;
  std::deque<Sighting> recent_;  // Newest first.
};

}  // namespace walprobe::wal
