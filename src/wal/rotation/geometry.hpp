#pragma once

#include <cmath>

#include "base/units.hpp"

namespace walprobe::wal {

// Offsets between which one track is known to end.
struct TrackEdge {
  double from = 0;
  double to = 0;
};

// A platter as one region of it looks from above the file system.
struct Geometry {
  Micros period{};
  double track_bytes = 0;  // That pass the head in one turn.
  // The quickest that one page was written: everything but waiting for the platter.
  Micros base_write{};
  // How far ahead of the head a write must aim, so that a change of track costs no turn.
  Micros lead{};
  // With an edge to count the others from, a write that stays on its track needs only this lead.
  std::optional<TrackEdge> edge;
  Micros near_lead{};

  double rpm() const { return 60s / period; }
  double turns_in(Nanos time) const { return time / period; }
  bool may_change_track(double from, double to) const {
    // The length of a track is known to about this share, and the error adds up with distance.
    constexpr double kTrackError = 0.003;
    if (!edge) return true;
    const double doubt = kTrackError * std::abs(from - edge->from);
    const double next = std::ceil((from - doubt - edge->to) / track_bytes);
    return edge->from + next * track_bytes - doubt <= to;
  }
};

}  // namespace walprobe::wal
