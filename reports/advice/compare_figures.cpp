// Pairs the figures of two reports and says how far apart noise alone could put them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reports/advice/compare.hpp"
#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

// Noise is in natural logarithms, so that halving and doubling are equally far.
constexpr double kQuietDrift = 0.05;    // Between runs on even the steadiest disk.
constexpr double kLoneMeanNoise = 0.2;  // Of a figure that comes with no rounds.
constexpr double kMedianNoise = 0.3;  // At a low rate, much of a median is the wake-up of a thread.
constexpr double kTailNoise = 0.8;    // A p99 rests on a handful of commits.
// Latency counts as changed only if it did so in this share of the run. Less is one bad spell.
constexpr double kLastingShare = 0.5;

// Above this share of the processors, other programs delay the wake-up after each sync.
constexpr double kBusyShare = 0.1;
// Even the fastest syncs of two runs differ by this share and by this much scheduling.
constexpr double kFloorDrift = 1.3;
constexpr Micros kFloorSlack = 120us;

struct Figure {
  std::string probe;
  std::string name;
  // What else must be equal for two figures to be compared.
  std::string conditions;
  double value = 0;
  double noise = 0;
  bool is_rate = true;
  bool decides = false;
  const std::vector<std::optional<Micros>>* over_time = nullptr;
  const Latency* latency = nullptr;
  const Latency* sync_latency = nullptr;

  std::string label() const { return probe + ": " + name + conditions; }
};

// A run's interval narrows as rounds are added, but the next run meets other neighbours, and that
// does not average out. How far the rounds wander within a run is the best sign of it.
double rate_noise(const Rate& rate) {
  const double value = *rate.per_second;
  const double interval =
      rate.ci95 ? std::abs((*rate.ci95)[1] - (*rate.ci95)[0]) / 2 / value : kLoneMeanNoise;
  double wander = 0;
  if (const double middle = rate.rounds.size() < 3 ? 0 : stats::median(rate.rounds); middle > 0) {
    std::vector<double> distances;
    distances.reserve(rate.rounds.size());
    for (const double round : rate.rounds) distances.push_back(std::abs(round / middle - 1));
    wander = stats::median(distances);
  }
  return std::max({std::log1p(interval), std::log1p(wander), kQuietDrift});
}

void add_rate(Figure figure, const Outcome& outcome, const Rate& rate,
              std::vector<Figure>& figures) {
  if (!outcome.ok() || rate.per_second.value_or(0) <= 0) return;
  figure.value = *rate.per_second;
  figure.noise = rate_noise(rate);
  figures.push_back(std::move(figure));
}

std::string variant(SyncMethod method, bool direct) {
  return name(method) + (direct ? " direct" : "");
}

void add_load_figures(const LoadResult& load, std::vector<Figure>& figures) {
  for (const LoadRow& row : load.results) {
    if (!row.outcome.ok()) continue;
    std::string conditions = fmt::format(" ({}, {}, {}/s", name(row.method), describe(row.workload),
                                         format_number(row.offered_per_second));
    if (row.load == Load::checkpoint && load.planned_checkpoint_bytes)
      conditions += ", " + format_size(*load.planned_checkpoint_bytes) + " planned";
    conditions += ")";
    const auto add = [&](const char* percentile, std::optional<Micros> time, double noise,
                         auto series) {
      if (time.value_or(Micros::zero()) <= Micros::zero()) return;
      figures.push_back({"load", name(row.load) + " " + percentile, conditions, time->count(),
                         noise, false, true, row.series ? &(*row.series.*series) : nullptr,
                         &row.latency, &row.sync_latency});
    };
    add("p50", row.latency.p50, kMedianNoise, &LatencySeries::mean);
    add("p99", row.latency.p99, kTailNoise, &LatencySeries::max);
  }
}

void add_tuning_figures(const Probes& probes, std::vector<Figure>& figures) {
  if (const auto* writer = if_ok(probes.writer)) {
    for (const WriterRow& row : writer->results) {
      add_rate({"writer", name(row.writer) + ", " + row.method + (row.direct ? " direct" : ""),
                " (" + format_size(writer->commit_bytes.value_or(0)) + ")"},
               row.outcome, row.commits, figures);
    }
  }
  if (const auto* insertion = if_ok(probes.insertion)) {
    for (const InsertionRow& row : insertion->results) {
      if (!row.on_disk) continue;
      add_rate({"insertion", fmt::format("{} slots, {} clients, {} records", row.slots, row.clients,
                                         row.records_per_commit)},
               {}, row.records, figures);
    }
  }
  if (const auto* checkpoint = if_ok(probes.checkpoint)) {
    const std::string conditions =
        fmt::format(" ({}, {}/s)", describe(checkpoint->workload),
                    format_number(checkpoint->offered_per_second.value_or(0)));
    for (const ScheduleRow& row : checkpoint->results) {
      if (row.latency.p99 > Micros::zero())
        figures.push_back({"checkpoint", row.schedule + " p99", conditions,
                           row.latency.p99->count(), kTailNoise, false});
    }
  }
  if (const auto* sustained = if_ok(probes.sustained)) {
    add_rate(
        {"sustained", variant(sustained->method, false) + ", " + describe(sustained->workload)}, {},
        sustained->capacity, figures);
  }
  if (const auto* rotation = if_ok(probes.rotation)) {
    add_rate({"rotation", "sequential log"}, {}, rotation->sequential.commits, figures);
    add_rate({"rotation", "timed log"}, {}, rotation->timed.commits, figures);
  }
}

std::vector<Figure> figures_of(const Report& report, const std::set<SyncMethod>& in_use) {
  // pg_test_fsync rewrites one place, with no WAL: its rows are like no others.
  const std::string conditions =
      report.recommendation.basis == Basis::imported ? " (pg_test_fsync)" : "";
  std::vector<Figure> figures;
  const auto add_methods = [&](const char* probe, const std::vector<MethodRow>& rows) {
    for (const MethodRow& row : rows) {
      add_rate({.probe = probe,
                .name = variant(row.method, row.direct) + ", " + describe(row.workload),
                .conditions = conditions,
                .decides = in_use.contains(row.method),
                .latency = &row.latency,
                .sync_latency = &row.sync_latency},
               row.outcome, row.commits, figures);
    }
  };
  if (const auto* methods = if_ok(report.probes.methods)) add_methods("methods", methods->results);
  if (const auto* server = if_ok(report.probes.postgres)) add_methods("postgres", server->results);
  if (const auto* load = if_ok(report.probes.load)) add_load_figures(*load, figures);
  if (const auto* sizes = if_ok(report.probes.sizes)) {
    for (const SizeRow& row : sizes->results) {
      add_rate({"sizes",
                fmt::format("{}, {} x {}", variant(row.method, row.direct), row.writes,
                            format_size(row.write_bytes)),
                conditions},
               row.outcome, row.operations, figures);
    }
  }
  add_tuning_figures(report.probes, figures);
  return figures;
}

// Whether the slower run owes its figure to a bad spell, and was like the other most of the time.
bool owes_to_one_spell(const Figure& slower, const Figure& faster) {
  if (slower.over_time == nullptr) return false;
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
  const std::set in_use{before.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync),
                        after.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync)};
  // pg_test_fsync times one row twice, so a label may repeat.
  std::multimap<std::string, Figure> unpaired;
  for (const Figure& figure : figures_of(before, in_use)) unpaired.emplace(figure.label(), figure);
  std::vector<FigurePair> pairs;
  for (const Figure& figure : figures_of(after, in_use)) {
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
std::optional<FigureChange> fastest_syncs(const std::vector<FigurePair>& pairs) {
  constexpr double kFastest = 0.05;
  constexpr std::uint64_t kFewestSyncs = 20;
  Micros was = Micros::max();
  Micros is = Micros::max();
  for (const auto& [old, now] : pairs) {
    if (!now.decides) continue;
    const stats::Histogram before = histogram_in(old.sync_latency);
    const stats::Histogram after = histogram_in(now.sync_latency);
    if (std::min(before.count(), after.count()) < kFewestSyncs) continue;
    was = std::clamp(*before.percentile(kFastest), Micros(1), was);
    is = std::clamp(*after.percentile(kFastest), Micros(1), is);
  }
  if (was == Micros::max()) return std::nullopt;
  return FigureChange{"syncs",
                      "p5 of the quickest row",
                      "us",
                      was.count(),
                      is.count(),
                      is / was,
                      kFloorDrift + kFloorSlack / std::min(was, is),
                      true};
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
  std::optional<FigureChange> floor = fastest_syncs(pairs);
  if (floor) floor->shift = shift_of(*floor, comparison.tolerance);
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
    const bool floor_held = floor && floor->shift != (slower ? Shift::regression : Shift::better);
    if (change.shift != Shift::noise && floor_held &&
        (slower ? waited_for_processors(after, now, old)
                : waited_for_processors(before, old, now))) {
      change.shift = Shift::busy_host;
    }
    comparison.figures.push_back(std::move(change));
  }
  if (floor) comparison.figures.push_back(*floor);
}

}  // namespace walprobe::advice
