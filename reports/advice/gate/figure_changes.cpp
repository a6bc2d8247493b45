// Pairs the figures of two reports and judges each change.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reports/advice/gate/compare.hpp"
#include "reports/model/report_lookups.hpp"
#include "stats/judge.hpp"

namespace walprobe::advice {
namespace {

// Latency counts as worse only if it was worse for this share of the run. Anything shorter is
// treated as one bad spell.
constexpr double kLastingShare = 0.5;
// A stall this long, and this many times the old figure, counts even if it was rare.
constexpr Micros kNewStall = 100ms;
constexpr double kNewStallFactor = 10;

// Above this share of the CPU, other programs delay the wake-up after each sync.
constexpr double kBusyShare = 0.1;
// Even the fastest syncs of two runs differ by this factor, plus this much scheduling delay.
constexpr double kFloorDrift = 1.3;
constexpr Micros kFloorSlack = 120us;

// Whether the slower run was slow only for a short spell, and otherwise matched the faster run.
bool owes_to_one_spell(const Figure& slower, const Figure& faster) {
  if (slower.series == nullptr) return false;
  if (Micros(*slower.value) >= kNewStall && slower.value >= kNewStallFactor * *faster.value)
    return false;
  const auto& over_time =
      slower.quantity == Quantity::commit_p50 ? slower.series->mean : slower.series->max;
  const Micros halfway(std::sqrt(*slower.value * *faster.value));
  const auto slow =
      std::ranges::count_if(over_time, [&](const auto& time) { return time > halfway; });
  const auto all =
      std::ranges::count_if(over_time, [](const auto& time) { return time.has_value(); });
  return slow > 0 && static_cast<double>(slow) < kLastingShare * static_cast<double>(all);
}

using FigurePair = std::pair<Figure, Figure>;

bool have_like_volumes(const Figure& one, const Figure& other) {
  if (!one.volume_bytes || !other.volume_bytes) return true;
  const auto [less, more] = std::minmax(*one.volume_bytes, *other.volume_bytes);
  return more <= less + less / 2;
}

std::string label_with_volume(const Figure& figure) {
  return figure.label() +
         (figure.volume_bytes ? ", " + format_size(*figure.volume_bytes) + " planned" : "");
}

std::vector<FigurePair> pairs_of(const Report& before, const Report& after,
                                 std::vector<std::string>& left_out) {
  // pg_test_fsync times one row twice, so a label may repeat.
  std::multimap<std::string, Figure> unpaired;
  for (const Figure& figure : figures_of(before)) {
    if (is_comparable(figure)) unpaired.emplace(figure.label(), figure);
  }
  std::vector<FigurePair> pairs;
  for (const Figure& figure : figures_of(after)) {
    if (!is_comparable(figure)) continue;
    const auto old = unpaired.lower_bound(figure.label());
    if (unpaired.contains(figure.label()) && have_like_volumes(old->second, figure)) {
      pairs.emplace_back(unpaired.extract(old).mapped(), figure);
    } else {
      left_out.push_back(label_with_volume(figure) + ", only in the new report");
    }
  }
  for (const auto& old : unpaired)
    left_out.push_back(label_with_volume(old.second) + ", only in the old report");
  return pairs;
}

// A busy host only ever adds time, and not to every sync. So the fastest few show the disk itself.
std::optional<FigureChange> fastest_syncs(const std::vector<FigurePair>& pairs, SyncMethod method) {
  constexpr double kFastest = 0.05;
  constexpr std::uint64_t kFewestSyncs = 20;
  Micros was = Micros::max();
  Micros is = Micros::max();
  for (const auto& [old, now] : pairs) {
    if (now.method != method) continue;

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
                      kFloorDrift + kFloorSlack / std::min(was, is)};
}

Shift shift_of(const FigureChange& figure, double tolerance) {
  using stats::Ruling;
  const stats::Estimate gain =
      stats::gain_of(figure.speed_ratio(), std::log(figure.noise_ratio), 0);
  if (figure.decides && stats::judge(gain, 1 / (1 - tolerance)) == Ruling::worse)
    return Shift::regression;
  const Ruling ruling = stats::judge(gain, 1);
  if (ruling == Ruling::cannot_tell || gain.value == 1) return Shift::noise;
  return ruling == Ruling::better ? Shift::better : Shift::worse;
}

// Whether the disk itself stayed the same: the fastest syncs (the floor) are within the tolerance,
// and explain less than half of the change.
bool floor_held(const FigureChange& floor, const FigureChange& change, double tolerance) {
  const double followed = std::log(floor.speed_ratio()) / std::log(change.speed_ratio());
  return followed <= 0 ||
         (followed < 0.5 && std::min(floor.ratio, 1 / floor.ratio) >= 1 - tolerance);
}

bool waited_for_processors(const Report& slower_run, const Figure& slower, const Figure& faster) {
  if (!slower_run.run || slower_run.run->other_cpu.value_or(0) < kBusyShare) return false;
  // Waits for the CPU would show in the latency samples.
  const stats::Histogram slow = histogram_in(slower.latency);
  const stats::Histogram fast = histogram_in(faster.latency);
  return slow.mean() > fast.mean() || slow.percentile(0.5) > fast.percentile(0.5) ||
         slow.max() > fast.max();
}

}  // namespace

void pair_figures(const Report& before, const Report& after, Comparison& comparison) {
  const double tolerance = comparison.tolerance;
  const std::vector<FigurePair> pairs = pairs_of(before, after, comparison.not_compared);
  // A server may well keep the default, whatever was recommended.
  const std::set<std::optional<SyncMethod>> in_use{SyncMethod::fdatasync,
                                                   before.recommendation.wal_sync_method,
                                                   after.recommendation.wal_sync_method};
  const auto decides = [&](const FigurePair& pair) {
    const Figure& figure = pair.first;
    return !figure.load.empty() || figure.quantity == Quantity::capacity ||
           figure.quantity == Quantity::synced_write_rate || figure.quantity == Quantity::restart ||
           (figure.quantity == Quantity::read_time && !figure.doubt) ||
           (figure.quantity == Quantity::commit_rate && in_use.contains(figure.method));
  };
  // Each method has its own floor, because one may slow down while another does not.
  std::map<std::optional<SyncMethod>, FigureChange> floors;
  for (const SyncMethod method : all_values<SyncMethod>()) {
    std::optional<FigureChange> floor = fastest_syncs(pairs, method);
    if (!floor) continue;
    floor->decides = in_use.contains(method);
    floor->shift = shift_of(*floor, tolerance);
    floors.emplace(method, *floor);
  }
  // If none of the usual deciding figures is present, every figure decides.
  const bool all_decide = std::ranges::none_of(pairs, decides);
  for (const FigurePair& pair : pairs) {
    const auto& [old, now] = pair;
    const double ratio = *now.value / *old.value;
    const double noise = std::hypot(noise_of(old, ratio > 1), noise_of(now, ratio < 1));
    FigureChange change{std::string(now.probe),
                        now.name,
                        now.unit(),
                        *old.value,
                        *now.value,
                        ratio,
                        std::exp(noise),
                        all_decide || decides(pair)};
    change.quantity = now.quantity;
    change.other_io = old.beside_other_io || now.beside_other_io;
    const bool slower = change.speed_ratio() < 1;
    if (slower && owes_to_one_spell(now, old)) change.decides = false;
    change.shift = shift_of(change, tolerance);
    const auto floor = floors.find(now.method);
    const bool large = change.shift != Shift::noise && std::min(ratio, 1 / ratio) < 1 - tolerance;
    if (large && floor != floors.end() && floor_held(floor->second, change, tolerance) &&
        (slower ? waited_for_processors(after, now, old)
                : waited_for_processors(before, old, now))) {
      change.shift = Shift::busy_host;
    }
    comparison.figures.push_back(std::move(change));
  }
  for (const auto& floor : floors) comparison.figures.push_back(floor.second);
}

}  // namespace walprobe::advice
