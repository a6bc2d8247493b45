#include "reports/formats/drawing/charts.hpp"

#include <algorithm>
#include <cmath>

#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {
namespace {

// Rows beyond this many charts appear only in the tables.
constexpr std::size_t kMostCharts = 12;
constexpr std::array kLoadPens{kBlue, kVermilion, kGreen};

double far_end(const Rate& rate) {
  return std::max(*rate.per_second, rate.ci95 ? (*rate.ci95)[1] : 0);
}

std::string workload_chart(const std::vector<const MethodRow*>& rows,
                           std::optional<SyncMethod> recommended) {
  constexpr double kRoomForLabels = 1.25;
  const auto count = static_cast<double>(rows.size());
  Axis methods{.high = count};
  double most = 0;
  for (const MethodRow* row : rows) {
    methods.ticks.push_back({count - 0.5 - static_cast<double>(methods.ticks.size()),
                             method_label(row->method, row->direct)});
    most = std::max(most, far_end(row->commits));
  }
  const bool long_labels = std::ranges::any_of(rows, &MethodRow::direct);
  Plot plot(describe(rows.front()->workload),
            linear_axis("commits per second", most * kRoomForLabels), methods,
            {.height = 46 + 25 * count, .left = long_labels ? 132.0 : 94.0});
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Rate& rate = rows[at]->commits;
    const double y = methods.ticks[at].value;
    plot.bar({*rate.per_second, y},
             rows[at]->method == recommended ? Pen{"#56b4e9"} : Pen{"#c5ccd4"},
             cell(rate.per_second), far_end(rate));
    if (rate.ci95) plot.whisker(y, (*rate.ci95)[0], (*rate.ci95)[1]);
  }
  return plot.markup();
}

// x counts the nines of the percentile, which gives the tail most of the room.
std::vector<Point> percentile_curve(const Latency& latency) {
  constexpr int kStepsPerNine = 20;
  std::vector<Point> curve;
  if (const auto histogram = stats::Histogram::decode(latency.histogram.value_or(""))) {
    for (int step = 1; step <= 5 * kStepsPerNine; ++step) {
      const double nines = static_cast<double>(step) / kStepsPerNine;
      if (const auto time = histogram->percentile(1 - std::pow(10, -nines)))
        curve.push_back({nines, time->count()});
    }
  }
  if (!curve.empty()) return curve;
  for (const auto& [nines, time] : {std::pair{std::log10(2), latency.p50},
                                    {1, latency.p90},
                                    {2, latency.p99},
                                    {3, latency.p999}}) {
    if (time) curve.push_back({nines, time->count()});
  }
  return curve;
}

std::vector<Point> time_curve(const std::vector<std::optional<Micros>>& times, Seconds window) {
  std::vector<Point> curve;
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (times[at])
      curve.push_back({(static_cast<double>(at) + 0.5) * window.count(), times[at]->count()});
  }
  return curve;
}

struct Extent {
  double least = HUGE_VAL;
  double most = 0;
  double right = 0;

  void cover(const std::vector<Point>& curve) {
    for (const Point point : curve)
      *this = {std::min(least, point.y), std::max(most, point.y), std::max(right, point.x)};
  }
  Axis latencies() const { return latency_axis("latency (log scale)", least, most); }
};

std::string percentile_chart(std::span<const LoadRow> rows, bool shared_disk) {
  Extent extent;
  for (const LoadRow& row : rows) extent.cover(percentile_curve(row.latency));
  if (extent.right == 0) return "";
  Axis percentiles{"percentile of commits", 0, std::max(2.0, std::ceil(extent.right))};
  percentiles.ticks = {{std::log10(2), "50"}, {1, "90"},    {2, "99"},
                       {3, "99.9"},           {4, "99.99"}, {5, "99.999"}};
  std::erase_if(percentiles.ticks, [&](const Tick& tick) { return tick.value > percentiles.high; });
  Plot plot("Latency by percentile", percentiles, extent.latencies(), {});
  for (const LoadRow& row : rows)
    plot.line(percentile_curve(row.latency), kLoadPens.at(static_cast<std::size_t>(row.load)),
              row_label(row.load, shared_disk));
  return plot.markup();
}

std::string time_chart(const LoadRow& row, bool shared_disk, const Axis& latencies) {
  const LatencySeries& series = *row.series;
  double end = series.window.count() * static_cast<double>(series.max.size());
  // Reports from the first release have only `checkpoint`, and no list.
  const auto checkpoints =
      row.checkpoints.empty() && row.checkpoint ? std::vector{*row.checkpoint} : row.checkpoints;
  for (const CheckpointFigures& phases : checkpoints)
    end = std::max(end, (phases.started + phases.write + phases.sync).count());
  Axis time = linear_axis("time (s)", end);
  if (end > 0) time.high = std::min(time.high, end);
  std::erase_if(time.ticks, [&](const Tick& tick) { return tick.value > time.high; });
  Plot plot("Latency over time: " + row_label(row.load, shared_disk), time, latencies, {});
  plot.line(time_curve(series.max, series.window), {kVermilion.colour}, "slowest");
  plot.line(time_curve(series.mean, series.window), {kBlue.colour, "3 2"}, "mean");
  for (const CheckpointFigures& phases : checkpoints) {
    const bool first = &phases == checkpoints.data();
    const Seconds written = phases.started + phases.write;
    plot.band(phases.started.count(), written.count(), "#e3eff8", first ? "writes" : "");
    plot.band(written.count(), (written + phases.sync).count(), "#f3d98b", first ? "sync" : "");
  }
  return plot.markup();
}

}  // namespace

std::string method_charts(const std::vector<MethodRow>& rows,
                          std::optional<SyncMethod> recommended) {
  std::vector<std::vector<const MethodRow*>> workloads;
  for (const MethodRow& row : rows) {
    if (!row.outcome.ok() || !row.commits.per_second) continue;
    const auto alike = std::ranges::find_if(
        workloads, [&](const auto& group) { return group.front()->workload == row.workload; });
    if (alike != workloads.end()) {
      alike->push_back(&row);
    } else if (workloads.size() < kMostCharts) {
      workloads.push_back({&row});
    }
  }
  std::string out;
  for (const auto& group : workloads) out += workload_chart(group, recommended);
  return out;
}

std::string load_charts(const std::vector<LoadRow>& rows, bool shared_disk) {
  const std::span drawn(rows.data(), std::min(rows.size(), kMostCharts));
  Extent extent;  // One scale for all, so that they can be compared by eye.
  for (const LoadRow& row : drawn) {
    if (!row.series) continue;
    extent.cover(time_curve(row.series->max, row.series->window));
    extent.cover(time_curve(row.series->mean, row.series->window));
  }
  std::string out = percentile_chart(drawn, shared_disk);
  for (const LoadRow& row : drawn) {
    if (row.series && !row.series->max.empty())
      out += time_chart(row, shared_disk, extent.latencies());
  }
  return out;
}

std::string capacity_chart(const CapacityResult& result) {
  const double target = result.target_p99.count();
  const double peak =
      result.workload.is_built_in() ? 0 : result.workload.commits_per_second.value_or(0);
  std::array<std::vector<Point>, 2> curves;  // Of the short steps, and of the long ones.
  std::vector<Point> missed;
  for (const CapacityStep& step : result.steps) {
    if (!step.latency.p99) continue;
    const Point point{step.offered_per_second, step.latency.p99->count()};
    curves.at(step.is_long ? 1 : 0).push_back(point);
    if (!step.met) missed.push_back(point);
  }
  Extent extent;
  for (auto& curve : curves) {
    std::ranges::sort(curve, {}, &Point::x);
    extent.cover(curve);
  }
  if (extent.right == 0) return "";
  extent.cover({{peak, target}});
  const Axis rates = linear_axis("commits per second", 1.05 * extent.right);
  const Axis waits = latency_axis("p99 (log scale)", extent.least, 1.2 * extent.most);
  Plot plot(std::string("How long the slowest 1% of commits wait as the load rises") +
                (missed.empty() ? "" : "; red loads missed the target"),
            rates, waits, {.height = 200, .width = kWideChart.width});
  plot.line({{0, target}, {rates.high, target}}, kVermilion,
            "target, " + format_duration(result.target_p99));
  if (peak > 0)
    plot.line({{peak, waits.low}, {peak, waits.high}}, kGreen,
              "your peak, " + format_number(peak) + "/s");
  if (result.ci95 && !result.at_least)
    plot.band((*result.ci95)[0], (*result.ci95)[1], "#f3d98b", "capacity");
  const bool has_long = !curves[1].empty();
  for (const auto& [curve, pen, legend] :
       {std::tuple{curves[0], has_long ? kGrey : kBlue, has_long ? "short trials" : "trials"},
        {curves[1], kBlue, "long trials, which set the result"}}) {
    plot.line(curve, pen, legend);
    for (const Point point : curve) plot.dot(point, pen);
  }
  for (const Point point : missed) plot.dot(point, kVermilion);
  return plot.markup();
}

std::string read_charts(const ReadsResult& result) {
  Axis depths{"reads in flight", -0.3, static_cast<double>(result.depths.size()) - 0.7};
  std::vector<Point> alone;
  std::vector<Point> beside;
  std::vector<Point> syncs;
  std::vector<Point> tails;
  std::optional<double> best;
  for (const DepthRow& row : result.depths) {
    const auto x = static_cast<double>(depths.ticks.size());
    depths.ticks.push_back({x, std::to_string(row.depth)});
    if (row.depth == result.best_depth) best = x;
    if (row.reads.per_second) alone.push_back({x, *row.reads.per_second});
    if (row.reads_beside_commits) beside.push_back({x, *row.reads_beside_commits});
    if (row.sync_time) syncs.push_back({x, row.sync_time->count()});
    if (row.commit_p99) tails.push_back({x, row.commit_p99->count()});
  }
  Extent rates;
  Extent waits;
  for (const auto& curve : {alone, beside}) rates.cover(curve);
  for (const auto& curve : {syncs, tails}) waits.cover(curve);
  if (rates.right == 0 || waits.right == 0) return "";
  Plot speed("The speed of reads", depths, linear_axis("reads per second", rates.most), {});
  speed.line(alone, kBlue, "alone");
  speed.line(beside, kGreen, "with commits");
  Plot price("How long commits wait during those reads", depths, waits.latencies(), {});
  price.line(syncs, kBlue, "median sync");
  price.line(tails, kVermilion, "slowest 1%");
  for (Plot* plot : {&speed, &price}) {
    if (best) plot->band(*best - 0.2, *best + 0.2, "#f3d98b", "best");
  }
  return speed.markup() + price.markup();
}

std::string watch_chart(const WatchResult& watch, const Axis& clock) {
  if (!watch.series) return "";
  const std::vector<Point> slowest = time_curve(watch.series->max, watch.series->window);
  const std::vector<Point> mean = time_curve(watch.series->mean, watch.series->window);
  std::vector<Point> stalls;
  stalls.reserve(watch.stalls.size());
  for (const WatchedStall& stall : watch.stalls)
    stalls.push_back({stall.at.count(), stall.duration.count()});
  Extent extent;
  for (const auto& curve : {slowest, mean, stalls}) extent.cover(curve);
  if (extent.right == 0) return "";
  Plot plot(
      std::string(watch.passive ? "How long the disk's requests took" : "How long commits took") +
          (stalls.empty() ? "" : "; each dot is a stall"),
      clock, extent.latencies(), kWideChart);
  plot.line(slowest, {kVermilion.colour}, "slowest");
  plot.line(mean, {kBlue.colour, "3 2"}, "mean");
  for (const Point stall : stalls) plot.dot(stall, kVermilion);
  return plot.markup();
}

std::string device_chart(const std::string& caption, const DeviceFigures& device,
                         const Axis& clock) {
  if (device.windows.empty()) return "";
  std::vector<Point> reads;
  std::vector<Point> writes;
  for (const DeviceWindow& window : device.windows) {
    for (const Seconds at : {window.at, window.at + window.length}) {
      reads.push_back({at.count(), window.reads_per_second});
      writes.push_back({at.count(), window.writes_per_second});
    }
  }
  Extent extent;
  for (const auto& curve : {reads, writes}) extent.cover(curve);
  Plot plot(caption, clock, linear_axis("IOPS", extent.most), kWideChart);
  plot.line(reads, {kGreen.colour}, "reads");
  plot.line(writes, {kBlue.colour, "6 3"}, "writes");
  return plot.markup();
}

}  // namespace walprobe::formats
