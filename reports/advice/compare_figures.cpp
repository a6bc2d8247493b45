// Pairs the figures of two reports and judges each change.
#include <algorithm>
#include <cmath>
#include <map>

#include "reports/advice/comparable_figures.hpp"
#include "reports/advice/compare.hpp"

namespace walprobe::advice {
namespace {

// Latency counts as changed only if it did so in this share of the run. Less is one bad spell.
constexpr double kLastingShare = 0.5;
// A stall this long, and this far beyond the old figure, counts however seldom it came.
constexpr Micros kNewStall = 100ms;
constexpr double kNewStallFactor = 10;

// Above this share of the processors, other programs delay the wake-up after each sync.
constexpr double kBusyShare = 0.1;
// Even the fastest syncs of two runs differ by this share and by this much scheduling.
constexpr double kFloorDrift = 1.3;
constexpr Micros kFloorSlack = 120us;

// Whether the slower run owes its figure to a bad spell, and was like the other most of the time.
bool owes_to_one_spell(const Figure& slower, const Figure& faster) {
  if (slower.over_time == nullptr) return false;
  if (Micros(slower.value) >= kNewStall && slower.value >= kNewStallFactor * faster.value)
    return false;
  const Micros halfway(std::sqrt(slower.value * faster.value));
  const auto slow =
      std::ranges::count_if(*slower.over_time, [&](const auto& time) { return time > halfway; });
  const auto all =
      std::ranges::count_if(*slower.over_time, [](const auto& time) { return time.has_value(); });
  return slow > 0 && static_cast<double>(slow) < kLastingShare * static_cast<double>(all);
}

using FigurePair = std::pair<Figure, Figure>;

std::vector<FigurePair> pairs_of(const Report& before, const Report& after,
                                 std::vector<std::string>& left_out) {
  // pg_test_fsync times one row twice, so a label may repeat.
  std::multimap<std::string, Figure> unpaired;
  for (const Figure& figure : figures_of(before, after)) unpaired.emplace(figure.label(), figure);
  std::vector<FigurePair> pairs;
  for (const Figure& figure : figures_of(after, before)) {
    if (unpaired.contains(figure.label())) {
      pairs.emplace_back(unpaired.extract(unpaired.lower_bound(figure.label())).mapped(), figure);
    } else {
      left_out.push_back(figure.label() + ", only in the new report");
    }
  }
  for (const auto& old : unpaired) left_out.push_back(old.first + ", only in the old report");
  return pairs;
}

stats::Histogram histogram_in(const Latency* latency) {
  if (latency == nullptr || !latency->histogram) return {};
  return stats::Histogram::decode(*latency->histogram).value_or(stats::Histogram{});
}

// A busy host only ever adds time, and not to every sync. So the fastest few show the disk itself.
std::optional<FigureChange> fastest_syncs(const std::vector<FigurePair>& pairs, SyncMethod method) {
  constexpr double kFastest = 0.05;
  constexpr std::uint64_t kFewestSyncs = 20;
  Micros was = Micros::max();
  Micros is = Micros::max();
  bool decides = false;
  for (const auto& [old, now] : pairs) {
    if (now.method != method) continue;
    decides |= now.decides;
    const stats::Histogram before = histogram_in(old.sync_latency);
    const stats::Histogram after = histogram_in(now.sync_latency);
    if (std::min(before.count(), after.count()) < kFewestSyncs) continue;
    was = std::clamp(*before.percentile(kFastest), Micros(1), was);
    is = std::clamp(*after.percentile(kFastest), Micros(1), is);
  }
  if (was == Micros::max()) return std::nullopt;
  return FigureChange{"syncs",
                      name(method) + ", the fastest 5%",
                      "us",
                      was.count(),
                      is.count(),
                      is / was,
                      kFloorDrift + kFloorSlack / std::min(was, is),
                      decides};
}

Shift shift_of(const FigureChange& figure, double tolerance) {
  const double speed = figure.speed_ratio();
  if (speed > figure.noise_ratio) return Shift::better;
  if (speed * figure.noise_ratio >= 1) return Shift::noise;
  return figure.decides && speed < 1 - tolerance ? Shift::regression : Shift::worse;
}

bool waited_for_processors(const Report& slower_run, const Figure& slower, const Figure& faster) {
  if (!slower_run.run || slower_run.run->other_cpu.value_or(0) < kBusyShare) return false;
  // Such waits would show in the samples themselves.
  const stats::Histogram slow = histogram_in(slower.latency);
  const stats::Histogram fast = histogram_in(faster.latency);
  return slow.mean() > fast.mean() || slow.percentile(0.5) > fast.percentile(0.5) ||
         slow.max() > fast.max();
}

}  // namespace

void pair_figures(const Report& before, const Report& after, Comparison& comparison) {
  const std::vector<FigurePair> pairs = pairs_of(before, after, comparison.not_compared);
  // Each method has its own: one may slow down while another does not.
  std::map<std::optional<SyncMethod>, FigureChange> floors;
  for (const SyncMethod method : all_values<SyncMethod>()) {
    std::optional<FigureChange> floor = fastest_syncs(pairs, method);
    if (!floor) continue;
    floor->shift = shift_of(*floor, comparison.tolerance);
    floors.emplace(method, *floor);
  }
  // Failing the usual figures, whatever there is decides.
  const bool all_decide =
      std::ranges::none_of(pairs, [](const FigurePair& pair) { return pair.first.decides; });
  for (const auto& [old, now] : pairs) {
    FigureChange change{now.probe,
                        now.name,
                        now.is_rate ? "per_second" : "us",
                        old.value,
                        now.value,
                        now.value / old.value,
                        std::exp(std::hypot(old.noise, now.noise)),
                        all_decide || now.decides};
    const bool slower = change.speed_ratio() < 1;
    if (slower && owes_to_one_spell(now, old)) change.decides = false;
    change.shift = shift_of(change, comparison.tolerance);
    const auto floor = floors.find(now.method);
    const bool floor_held = floor != floors.end() && (floor->second.shift == Shift::noise ||
                                                      (floor->second.speed_ratio() < 1) != slower);
    const bool large = std::min(change.ratio, 1 / change.ratio) < 1 - comparison.tolerance;
    if (change.shift != Shift::noise && large && floor_held &&
        (slower ? waited_for_processors(after, now, old)
                : waited_for_processors(before, old, now))) {
      change.shift = Shift::busy_host;
    }
    comparison.figures.push_back(std::move(change));
  }
  for (const auto& floor : floors) comparison.figures.push_back(floor.second);
}

}  // namespace walprobe::advice
