#include "wal/rotation/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "device/platter.hpp"
#include "os/files/aligned_buffer.hpp"
#include "os/processes/signals.hpp"
#include "stats/interval.hpp"
#include "wal/rotation/head.hpp"

namespace walprobe::wal {
namespace {

// How closely a platter's timings must agree with the geometry, as a share of a turn.
constexpr double kAgreementTurns = 0.05;
constexpr std::size_t kAngles = 200;
// A busy host blurs timings for a while, so a blurred measurement is made again.
constexpr unsigned kTriesWhenBlurred = 3;
constexpr const char* kNoBeat =
    "rewrites of one block take irregular times: the disk does not spin, or it or the host is busy";

using stats::Cluster;

class NotAPlatter : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Timings that a busy host could have spoilt, so that another attempt may do better.
class Blurred : public NotAPlatter {
 public:
  using NotAPlatter::NotAPlatter;
};

// How many of the times fall at one angle of a platter with this period.
unsigned most_at_one_angle(const std::vector<Nanos>& times, Micros period) {
  std::array<unsigned, kAngles> counts{};
  for (const Nanos time : times) {
    const auto angle = static_cast<std::size_t>((time - times.front()) / period * kAngles);
    ++counts.at(angle % kAngles);
    ++counts.at((angle + 1) % kAngles);
  }
  return std::ranges::max(counts);
}

struct Walk {
  Micros quickest{};
  std::vector<TrackEdge> misses;  // From the end of one write to the next, which lost a turn.
};

class Calibrator {
 public:
  Calibrator(os::File& file, os::Clock& clock, Nanos deadline)
      : file_(file), clock_(clock), deadline_(deadline), pages_(file.size() / kPageBytes) {
    Random(pages_).fill(page_.bytes());
  }

  Micros rough_period();
  Geometry measure();

 private:
  Nanos write(std::uint64_t page);
  std::vector<Nanos> completions(unsigned count, std::uint64_t stride, Nanos pause = {});
  Cluster phase_of(const std::vector<Nanos>& times) const;
  Cluster steady_phase(unsigned count, std::uint64_t stride, Nanos pause = {});
  Micros exact_period();
  double track_bytes();
  Walk walk(double tracks, std::size_t most_misses);
  bool find_lead(Micros Geometry::* lead, Micros below);
  void find_edge();

  os::File& file_;
  os::Clock& clock_;
  Nanos deadline_;
  std::uint64_t pages_;
  os::AlignedBuffer page_{kPageBytes};
  Geometry geometry_;
};

Nanos Calibrator::write(std::uint64_t page) {
  file_.write_at(page * kPageBytes, page_.bytes());
  const Nanos done = clock_.now();
  os::throw_if_interrupted();
  if (done > deadline_) throw NotAPlatter("there was no time to calibrate; raise --time");
  return done;
}

std::vector<Nanos> Calibrator::completions(unsigned count, std::uint64_t stride, Nanos pause) {
  std::vector<Nanos> times(count);
  for (unsigned at = 0; at < count; ++at) {
    if (pause > 0ns) clock_.sleep_for(pause);
    times[at] = write(at * stride % pages_);
  }
  return times;
}

// How far the platter turns between completions, whole turns aside. From -0.25 to 0.75, so that
// noise around 0 does not wrap.
Cluster Calibrator::phase_of(const std::vector<Nanos>& times) const {
  std::vector<double> phases;
  for (std::size_t at = 1; at < times.size(); ++at) {
    const double turns = geometry_.turns_in(times[at] - times[at - 1]);
    phases.push_back(turns - std::floor(turns + 0.25));
  }
  return stats::densest_third(std::move(phases));
}

Micros Calibrator::rough_period() {
  std::vector<Nanos> gaps = completions(25, 0);
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  const Micros gap = *period_of(std::span(gaps).subspan(1));
  if (!could_be_a_turn(gap)) {
    throw NotAPlatter(fmt::format(
        "a synced rewrite of one block takes {}, but one rotation of a platter takes 3 to 20 ms{}",
        format_duration(gap),
        gap < 3ms ? ": this is flash, or a cache acknowledges the writes" : ""));
  }
  return gap;
}

Cluster Calibrator::steady_phase(unsigned count, std::uint64_t stride, Nanos pause) {
  Cluster best{.width = 1};
  for (unsigned tries = 0; tries < kTriesWhenBlurred && best.width > 0.008; ++tries) {
    const Cluster cluster = phase_of(completions(count, stride, pause));
    if (cluster.width < best.width) best = cluster;
  }
  return best;
}

// The period near the rough one that puts most completions at one angle. Late ones do not bias it,
// and the long baseline makes it exact to about 0.01%.
Micros Calibrator::exact_period() {
  constexpr unsigned kWrites = 64;
  constexpr int kStepsEachWay = 1500;
  constexpr double kStep = 0.5 / kAngles / kWrites;
  for (unsigned tries = 0; tries < kTriesWhenBlurred; ++tries) {
    const std::vector<Nanos> times = completions(kWrites, 0);
    unsigned most = 0;
    std::vector<Micros> best;
    for (int step = -kStepsEachWay; step <= kStepsEachWay; ++step) {
      const Micros period = geometry_.period * (1 + step * kStep);
      const unsigned count = most_at_one_angle(times, period);
      if (count > most) best.clear();
      if (count >= most) best.push_back(period);
      most = std::max(most, count);
    }
    if (most >= kWrites / 2) return best[best.size() / 2];
  }
  throw Blurred(kNoBeat);
}

// An IOPS limit also ignores pauses. Only on a platter does the wait follow the offset, and in
// proportion.
double Calibrator::track_bytes() {
  std::uint64_t stride = 2;
  double turns = 0;
  while ((turns = steady_phase(12, stride).centre) < 0.1) {
    stride *= 2;
    if (stride > pages_ / 8) {
      throw Blurred(
          "the wait for a write does not depend on its offset, unlike on a platter: this looks "
          "like a limit on writes per second (IOPS), or a very busy host");
    }
  }
  // A longer stride is timed more exactly, but most steps must stay clear of the skew between
  // tracks.
  stride = 2 * std::max<std::uint64_t>(
                   1, static_cast<std::uint64_t>(static_cast<double>(stride) / turns / 5));
  const Cluster whole = steady_phase(96, stride);
  const Cluster half = steady_phase(24, stride / 2);
  if (whole.centre < 0.1 || whole.width > kAgreementTurns ||
      std::abs(whole.centre - 2 * half.centre) > kAgreementTurns) {
    throw Blurred(
        "the wait for a write is not in proportion to its offset, unlike on a single platter: the "
        "disk is busy, or an array or a remapping layer is in the way");
  }
  return static_cast<double>(stride * kPageBytes) / whole.centre;
}

// Writes across `tracks` tracks as the log would, or until more than `most_misses` turns are lost.
Walk Calibrator::walk(double tracks, std::size_t most_misses) {
  Head head(geometry_);
  head.saw(kPageBytes, write(0));
  Walk seen{geometry_.period};
  for (double end = kPageBytes, left = tracks * geometry_.track_bytes;
       left > 0 && seen.misses.size() <= most_misses;) {
    const Nanos issued = clock_.now();
    std::uint64_t page = head.aim(issued) / kPageBytes + 1;
    const bool wraps = page >= pages_;
    if (wraps) page = 0;
    const Nanos done = write(page);
    const auto offset = static_cast<double>(page * kPageBytes);
    if (!wraps && head.missed(page * kPageBytes, kPageBytes, issued, done))
      seen.misses.push_back({end, offset});
    head.saw((page + 1) * kPageBytes, done);
    seen.quickest = std::min<Micros>(seen.quickest, done - issued);
    left -= std::clamp(offset - end, 0.0, geometry_.track_bytes / 2) + kPageBytes;
    end = offset + kPageBytes;
  }
  return seen;
}

// Sets the shortest lead that works, and the base write time, unless none below `below` does.
bool Calibrator::find_lead(Micros Geometry::* lead, Micros below) {
  constexpr double kTracks = 12;
  constexpr std::size_t kMostMisses = 3;
  const Geometry before = geometry_;
  const Micros step = geometry_.period * 0.015;
  for (geometry_.*lead = step; geometry_.*lead + step < below; geometry_.*lead += step) {
    if (const Walk seen = walk(kTracks, kMostMisses); seen.misses.size() <= kMostMisses) {
      geometry_.base_write = seen.quickest;
      geometry_.*lead += step / 2;  // Off the edge.
      return true;
    }
  }
  geometry_ = before;
  return false;
}

// With half the lead, a write loses a turn where the track changes. If a shorter lead works
// everywhere else, then that was the edge, and no accident.
void Calibrator::find_edge() {
  const Geometry before = geometry_;
  for (unsigned tries = 0; tries < kTriesWhenBlurred; ++tries) {
    geometry_.lead = before.lead / 2;
    const Walk seen = walk(3, tries);
    geometry_ = before;
    if (seen.misses.empty()) return;
    geometry_.edge = seen.misses.back();
    if (find_lead(&Geometry::near_lead, before.lead * 2 / 3)) return;
    geometry_ = before;
  }
}

Geometry Calibrator::measure() {
  geometry_.period = rough_period();
  constexpr double kPauseTurns = 0.3;
  const Cluster paused = steady_phase(25, 0, to_nanos(geometry_.period * kPauseTurns));
  if (std::abs(paused.centre - kPauseTurns) < kAgreementTurns) {
    throw NotAPlatter(fmt::format(
        "a rewrite takes {} even after a pause, which would shorten the wait for a platter",
        format_duration(geometry_.period)));
  }
  const Micros turn = geometry_.period;
  if (!waits_for_turn({turn * kPauseTurns, turn * (1 + paused.centre)}, turn))
    throw Blurred(kNoBeat);
  geometry_.period = exact_period();
  geometry_.track_bytes = track_bytes();
  // A scheduler's tick also keeps a beat, when the host is so busy that every wake-up waits for it.
  const bool same_beat = std::abs(steady_phase(25, 0).centre) < 0.005;
  if (!same_beat || !find_lead(&Geometry::lead, geometry_.period / 2)) {
    throw Blurred(
        "the disk seems to spin, but its head position cannot be tracked: the disk or the host is "
        "too busy");
  }
  // A moment's noise must not lengthen the lead for good.
  find_lead(&Geometry::lead, geometry_.lead);
  // A short lead is not worth the time that this takes.
  if (geometry_.lead > geometry_.period / 8) find_edge();
  return geometry_;
}

}  // namespace

std::optional<std::string> rule_out_platter(os::File& file, os::Clock& clock) {
  try {
    Calibrator(file, clock, Nanos::max()).rough_period();
    return std::nullopt;
  } catch (const NotAPlatter& reason) {
    return reason.what();
  }
}

Calibration calibrate(os::File& file, os::Clock& clock, Nanos deadline) {
  Calibration result;
  for (unsigned attempt = 0; attempt <= kTriesWhenBlurred; ++attempt) {
    try {
      return {.geometry = Calibrator(file, clock, deadline).measure()};
    } catch (const Blurred& reason) {
      result.why_not = reason.what();
    } catch (const NotAPlatter& reason) {
      return {.why_not = reason.what()};
    }
  }
  return result;
}

}  // namespace walprobe::wal
