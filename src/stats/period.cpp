#include "stats/period.hpp"

#include <algorithm>
#include <cmath>

#include "stats/interval.hpp"

namespace walprobe::stats {
namespace {

// From the start of each bunch to the start of the next.
std::vector<double> gaps_between_bunches(std::span<const Episode> events, Seconds within) {
  std::vector<double> gaps;
  Episode bunch = events.front();
  for (const Episode event : events.subspan(1)) {
    if (event.start - bunch.end > within) {
      gaps.push_back((event.start - bunch.start).count());
      bunch.start = event.start;
    }
    bunch.end = event.end;
  }
  return gaps;
}

std::optional<Seconds> steady_gap(const std::vector<double>& gaps, Seconds slack) {
  const double usual = median(gaps);
  const double tolerance = 0.04 * usual + slack.count();
  double beats = 0;
  double time = 0;
  std::size_t on_beat = 0;
  for (const double gap : gaps) {
    const double steps = std::round(gap / usual);
    if (steps < 1 || steps > 3 || std::abs(gap - steps * usual) > tolerance) continue;
    ++on_beat;
    beats += steps;
    time += gap;
  }
  // Chance puts a few gaps on a beat, so a short series may have none that is off it.
  const std::size_t allowed_off = (gaps.size() - 3) / 4;
  if (usual < 3 * tolerance || gaps.size() - on_beat > allowed_off ||
      beats > 1.3 * static_cast<double>(on_beat))
    return std::nullopt;
  return Seconds(time / beats);
}

}  // namespace

std::optional<Seconds> period_of(std::span<const Episode> events, Seconds slack) {
  std::optional<Seconds> period;
  for (Seconds within = std::max<Seconds>(1.5 * slack, 10ms); !events.empty(); within *= 3) {
    const std::vector<double> gaps = gaps_between_bunches(events, within);
    if (gaps.size() < 3) break;
    if (const auto found = steady_gap(gaps, slack); found > 2 * within) period = found;
  }
  return period;
}

}  // namespace walprobe::stats
