#include "wal/rotation/head.hpp"

#include <algorithm>
#include <cmath>

namespace walprobe::wal {
namespace {

constexpr std::size_t kSightingsKept = 4;
// Beyond this, errors in the geometry outweigh what an older sighting adds.
constexpr double kSightingTurns = 3;
constexpr double kToleratedMissRate = 0.03;
constexpr double kLeadStepTurns = 0.01;
constexpr double kLongestLeadTurns = 0.25;

}  // namespace

// A completion is seen late whenever this thread has to wait for a processor, and never early. So
// believe the sighting that puts the head furthest on.
double Head::position(Nanos now) const {
  if (recent_.empty()) return 0;
  const Sighting& newest = recent_.front();
  double lateness = 0;
  for (const Sighting& older : recent_) {
    const double turns = geometry_.turns_in(newest.time - older.time) -
                         (newest.offset - older.offset) / geometry_.track_bytes;
    lateness = std::max(lateness, turns - std::round(turns));
  }
  const double turns = geometry_.turns_in(now - newest.time) + lateness;
  return newest.offset + (turns - std::floor(turns)) * geometry_.track_bytes;
}

std::uint64_t Head::aim(Nanos now, const std::function<std::uint64_t(std::uint64_t)>& first_free) {
  const auto ahead_by = [&](Micros lead) {
    return static_cast<std::uint64_t>(position(now) +
                                      lead / geometry_.period * geometry_.track_bytes);
  };
  const std::uint64_t near = ahead_by(near_lead_);
  aimed_near_ = !recent_.empty() && geometry_.edge &&
                !geometry_.may_change_track(recent_.front().offset,
                                            static_cast<double>(first_free(near) + kPageBytes));
  return aimed_near_ ? near : ahead_by(lead_);
}

bool Head::missed(std::uint64_t offset, std::uint64_t bytes, Nanos issued, Nanos done) const {
  const double ahead = (static_cast<double>(offset) - position(issued)) / geometry_.track_bytes;
  const double expected =
      ahead - std::floor(ahead) + static_cast<double>(bytes) / geometry_.track_bytes;
  return geometry_.turns_in(done - issued) > expected + 0.75;
}

void Head::saw(std::uint64_t end_offset, Nanos done) {
  const Sighting sighting{static_cast<double>(end_offset), done};
  std::erase_if(recent_, [&](const Sighting& older) {
    return geometry_.turns_in(done - older.time) > kSightingTurns ||
           std::abs(sighting.offset - older.offset) > kSightingTurns * geometry_.track_bytes;
  });
  recent_.push_front(sighting);
  if (recent_.size() > kSightingsKept) recent_.pop_back();
}

void Head::adapt(bool missed) {
  const Micros step = geometry_.period * kLeadStepTurns;
  Micros& lead = aimed_near_ ? near_lead_ : lead_;
  lead += missed ? step : -step * kToleratedMissRate;
  lead = std::max(aimed_near_ ? geometry_.near_lead : geometry_.lead,
                  std::min(lead, geometry_.period * kLongestLeadTurns));
}

}  // namespace walprobe::wal
