#include "wal/rotation/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "os/aligned_buffer.hpp"
#include "os/signals.hpp"
#include "wal/rotation/head.hpp"

namespace walprobe::wal {
namespace {

// 20,000 and 3,000 rpm, either side of any drive made.
constexpr Micros kShortestTurn = 3ms;
constexpr Micros kLongestTurn = 20ms;
// How closely a platter's timings must agree with the geometry, as a share of a turn.
constexpr double kAgreementTurns = 0.05;

class NotAPlatter : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Cluster {
  double centre = 0;
  double width = 0;
};

// The narrowest stretch that holds a third of the values. Late wake-ups and changes of track throw
// many samples far off, and to one side, which would drag a median along.
Cluster densest_third(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t count = values.size() / 3 + 1;
  auto best = std::span(values).first(count);
  for (std::size_t at = 1; at + count <= values.size(); ++at) {
    const auto stretch = std::span(values).subspan(at, count);
    if (stretch.back() - stretch.front() < best.back() - best.front()) best = stretch;
  }
  return {std::accumulate(best.begin(), best.end(), 0.0) / static_cast<double>(count),
          best.back() - best.front()};
}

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
  Micros exact_period(Micros rough);
  double track_bytes();
  std::optional<Micros> try_lead();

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
  return densest_third(std::move(phases));
}

Micros Calibrator::rough_period() {
  const std::vector<Nanos> times = completions(25, 0);
  std::vector<double> gaps;
  for (std::size_t at = 1; at < times.size(); ++at) {
    gaps.push_back(Micros(times[at] - times[at - 1]).count());
  }
  const Micros gap(densest_third(std::move(gaps)).centre);
  if (gap < kShortestTurn || gap > kLongestTurn) {
    throw NotAPlatter(fmt::format(
        "a synced rewrite of one block takes {}, where a platter needs a turn of 3 to 20 ms{}",
        format_duration(gap), gap < kShortestTurn ? ": this is flash, or a cache answers" : ""));
  }
  return gap;
}

// Completions many turns apart divide the noise by that many.
Micros Calibrator::exact_period(Micros rough) {
  constexpr std::size_t kLag = 8;
  const std::vector<Nanos> times = completions(48, 0);
  std::vector<double> periods;
  for (std::size_t at = kLag; at < times.size(); ++at) {
    const Micros span = times[at] - times[at - kLag];
    periods.push_back(span.count() / std::max(1.0, std::round(span / rough)));
  }
  return Micros(densest_third(std::move(periods)).centre);
}

// A limit on commands a second also ignores pauses. Only on a platter does the wait follow the
// offset, and in proportion.
double Calibrator::track_bytes() {
  std::uint64_t stride = 2;
  while (phase_of(completions(10, stride)).centre < 0.15) {
    stride *= 2;
    if (stride > pages_ / 8) {
      throw NotAPlatter(
          "the wait for a write does not depend on its place, as it would on a "
          "platter: this looks like a limit on writes a second");
    }
  }
  const Cluster whole = phase_of(completions(64, stride));
  const Cluster half = phase_of(completions(24, stride / 2));
  if (whole.centre < 0.1 || whole.width > kAgreementTurns ||
      std::abs(whole.centre - 2 * half.centre) > kAgreementTurns) {
    throw NotAPlatter(
        "the wait for a write is not in proportion to its place, as it would be on "
        "one platter: the disk is busy, or an array or a remapping layer is in the way");
  }
  return static_cast<double>(stride * kPageBytes) / whole.centre;
}

// Writes across several tracks as the log would. If few of them cost a turn, the quickest write.
std::optional<Micros> Calibrator::try_lead() {
  constexpr double kTracks = 12;
  constexpr unsigned kMostMisses = 3;
  Head head(geometry_);
  head.saw(kPageBytes, write(0));
  Micros quickest = geometry_.period;
  unsigned misses = 0;
  for (double tracks = 0; tracks < kTracks;) {
    const Nanos issued = clock_.now();
    std::uint64_t page = head.aim(issued) / kPageBytes + 1;
    const bool wraps = page >= pages_;
    if (wraps) page = 0;
    const Nanos done = write(page);
    if (!wraps && head.missed(page * kPageBytes, kPageBytes, issued, done)) ++misses;
    if (misses > kMostMisses) return std::nullopt;
    head.saw((page + 1) * kPageBytes, done);
    quickest = std::min<Micros>(quickest, done - issued);
    tracks += geometry_.lead / geometry_.period + kPageBytes / geometry_.track_bytes;
  }
  return quickest;
}

Geometry Calibrator::measure() {
  geometry_.period = exact_period(rough_period());
  const Cluster paused = phase_of(completions(25, 0, to_nanos(geometry_.period * 0.3)));
  if (std::abs(paused.centre) > kAgreementTurns || paused.width > kAgreementTurns) {
    throw NotAPlatter(fmt::format(
        "a rewrite takes {} even after a pause, which would shorten the wait for a platter",
        format_duration(geometry_.period)));
  }
  geometry_.track_bytes = track_bytes();

  constexpr double kStepTurns = 0.015;
  for (unsigned step = 1; step * kStepTurns < 0.5; ++step) {
    geometry_.lead = geometry_.period * step * kStepTurns;
    if (const auto quickest = try_lead()) {
      geometry_.base_write = *quickest;
      geometry_.lead += geometry_.period * kStepTurns / 2;  // Off the edge.
      return geometry_;
    }
  }
  throw NotAPlatter(fmt::format(
      "it turns at about {} rpm, but writes aimed half a turn ahead still miss: the disk or the "
      "host is too busy",
      format_number(std::round(geometry_.rpm()))));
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
  try {
    return {.geometry = Calibrator(file, clock, deadline).measure()};
  } catch (const NotAPlatter& reason) {
    return {.why_not = reason.what()};
  }
}

}  // namespace walprobe::wal
