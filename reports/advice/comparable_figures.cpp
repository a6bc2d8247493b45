#include "reports/advice/comparable_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "stats/interval.hpp"

namespace walprobe::advice {
namespace {

// Noise is in natural logarithms, so that halving and doubling are equally far.
constexpr double kQuietDrift = 0.05;    // Between runs on even the steadiest disk.
constexpr double kLoneMeanNoise = 0.2;  // Of a figure that comes with no rounds.
constexpr double kMedianNoise = 0.3;  // At a low rate, much of a median is the wake-up of a thread.
constexpr double kTailNoise = 0.8;    // A p99 rests on a handful of commits.
// How long a sleeping processor takes to wake varies by this much, whatever the disk.
constexpr Micros kWakeUp = 100us;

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

// A checkpoint's size follows the time that was left for it, so it is never quite the same.
std::string volume_if_unlike(const LoadResult& load, const Report& other) {
  constexpr double kLikeVolume = 1.5;
  const LoadResult* theirs = if_ok(other.probes.load);
  if (theirs == nullptr || !theirs->planned_checkpoint_bytes || !load.planned_checkpoint_bytes)
    return "";
  const auto [less, more] =
      std::minmax(*load.planned_checkpoint_bytes, *theirs->planned_checkpoint_bytes);
  if (static_cast<double>(more) <= kLikeVolume * static_cast<double>(less)) return "";
  return ", " + format_size(*load.planned_checkpoint_bytes) + " planned";
}

void add_load_figures(const LoadResult& load, const Report& other, std::vector<Figure>& figures) {
  const std::string volume = volume_if_unlike(load, other);
  for (const LoadRow& row : load.results) {
    if (!row.outcome.ok()) continue;
    const std::string conditions = fmt::format(
        " ({}, {}, {}/s{})", name(row.method), describe(row.workload),
        format_number(row.offered_per_second), row.load == Load::checkpoint ? volume : "");
    const auto add = [&](const char* percentile, std::optional<Micros> time, double noise,
                         auto series) {
      if (time.value_or(Micros::zero()) <= Micros::zero()) return;
      figures.push_back({"load", name(row.load) + " " + percentile, conditions, time->count(),
                         noise + std::log1p(kWakeUp / *time), false, true,
                         row.series ? &(*row.series.*series) : nullptr, &row.latency,
                         &row.sync_latency, row.method});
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

}  // namespace

std::vector<Figure> figures_of(const Report& report, const Report& other) {
  // A server may well keep the default, whatever was recommended.
  const std::set in_use{SyncMethod::fdatasync,
                        report.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync),
                        other.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync)};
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
                .sync_latency = &row.sync_latency,
                .method = row.method},
               row.outcome, row.commits, figures);
    }
  };
  if (const auto* methods = if_ok(report.probes.methods)) add_methods("methods", methods->results);
  if (const auto* server = if_ok(report.probes.postgres)) add_methods("postgres", server->results);
  if (const auto* load = if_ok(report.probes.load)) add_load_figures(*load, other, figures);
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

}  // namespace walprobe::advice
