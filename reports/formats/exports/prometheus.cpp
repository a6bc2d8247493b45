#include "reports/formats/exports/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/model/report_lookups.hpp"

namespace walprobe::formats {
namespace {

std::string label(std::string_view key, std::string_view value) {
  const std::string slashed = join(split(printable(value), '\\'), "\\\\");
  return fmt::format("{}=\"{}\"", key, join(split(slashed, '"'), "\\\""));
}

// Groups samples by family and keeps one of each series: one duplicate voids the whole file.
class Metrics {
 public:
  explicit Metrics(std::string_view path) : path_label_(label("path", path)) {}

  void add(const std::string& family, const std::string& help, std::vector<std::string> labels,
           std::optional<double> value) {
    if (!value) return;
    labels.push_back(path_label_);
    families_[family].help = help;
    families_[family].samples.emplace(join(labels, ","), *value);
  }

  std::string text() const {
    std::string out;
    for (const auto& [metric, family] : families_) {
      out +=
          fmt::format("# HELP walprobe_{0} {1}\n# TYPE walprobe_{0} gauge\n", metric, family.help);
      for (const auto& [labels, value] : family.samples)
        out += fmt::format("walprobe_{}{{{}}} {:.10g}\n", metric, labels, value);
    }
    return out;
  }

 private:
  struct Family {
    std::string help;
    std::map<std::string, double> samples;
  };

  std::string path_label_;
  std::map<std::string, Family> families_;
};

struct FigureMetric {
  Quantity quantity;
  const char* family;
  const char* help;
};

constexpr auto kFigureMetrics = std::to_array<FigureMetric>({
    {Quantity::commit_rate, "commits_per_second", "The commit rate at full speed."},
    {Quantity::synced_write_rate, "synced_writes_per_second",
     "The rate of synced writes in an imported fio test."},
    {Quantity::capacity, "capacity_commits_per_second",
     "The highest commit rate that meets the target p99; 0 if there is none."},
    {Quantity::restart, "recovery_seconds",
     "The predicted restart after a crash at the worst moment."},
    {Quantity::offered_rate, "offered_commits_per_second",
     "The commit rate requested in the fixed-rate test."},
    {Quantity::achieved_rate, "achieved_commits_per_second",
     "The commit rate achieved in the fixed-rate test."},
    {Quantity::commit_p50, "commit_latency_p50_seconds",
     "The p50 of commit latency at a fixed rate."},
    {Quantity::commit_p99, "commit_latency_p99_seconds",
     "The p99 of commit latency at a fixed rate."},
    {Quantity::commit_max, "commit_latency_max_seconds",
     "The highest commit latency at a fixed rate."},
    {Quantity::sync_p50, "sync_latency_p50_seconds", "The p50 of sync latency at a fixed rate."},
    {Quantity::sync_p99, "sync_latency_p99_seconds", "The p99 of sync latency at a fixed rate."},
    {Quantity::sync_max, "sync_latency_max_seconds", "The highest sync latency at a fixed rate."},
    {Quantity::read_time, "read_latency_seconds", "The mean time of one cold read."},
    {Quantity::read_bandwidth, "sequential_read_bytes_per_second",
     "The speed of sequential reads."},
    {Quantity::read_rate, "reads_per_second", "The rate of cold random reads at a queue depth."},
    {Quantity::commit_p99_beside_reads, "commit_latency_beside_reads_p99_seconds",
     "The p99 of commit latency beside reads at a queue depth."},
});

std::vector<std::string> labels_of(const Figure& figure) {
  if (figure.depth) return {label("depth", std::to_string(*figure.depth))};
  if (figure.quantity == Quantity::capacity)
    return {label("limited_by", figure.limited_by),
            label("at_least", figure.bound == Bound::at_least ? "true" : "false")};
  if (!figure.workload) return {};
  std::vector labels{label("method", figure.method ? name(*figure.method) : "unknown"),
                     label("clients", std::to_string(figure.workload->clients)),
                     label("commit_bytes", std::to_string(figure.workload->commit_bytes))};
  if (!figure.load.empty()) {
    labels.push_back(label("load", figure.load));
  } else {
    labels.insert(labels.end(), {label("direct", figure.direct ? "true" : "false"),
                                 label("probe", figure.probe)});
  }
  return labels;
}

void add_figure_metrics(const Report& report, Metrics& metrics) {
  for (const Figure& figure : figures_of(report)) {
    const auto* metric =
        std::ranges::find(kFigureMetrics, figure.quantity, &FigureMetric::quantity);
    if (metric == kFigureMetrics.end() || !figure.value || figure.bound == Bound::under) continue;
    const double value = figure.bound == Bound::none ? 0 : *figure.value;
    metrics.add(metric->family, metric->help, labels_of(figure),
                figure.is_rate() ? value : Seconds(Micros(value)).count());
  }
}

void add_watch_metrics(const WatchResult& watch, Metrics& metrics) {
  const auto seconds = [](std::optional<Micros> time) {
    return time ? std::optional(Seconds(*time).count()) : std::nullopt;
  };
  for (const StallCause cause : all_values<StallCause>()) {
    const auto total = std::ranges::find(watch.totals, cause, &StallTotal::cause);
    metrics.add("watch_stalls", "How many stalls the watch has seen.",
                {label("cause", name(cause))},
                total == watch.totals.end() ? 0 : static_cast<double>(total->count));
  }
  metrics.add("watch_blocked_seconds", "How long the current stall has lasted; 0 if there is none.",
              {}, seconds(watch.blocked).value_or(0));
  metrics.add("watch_updated_timestamp_seconds", "When this file was written.", {},
              unix_time(watch.updated_at));
  metrics.add("watch_last_stall_timestamp_seconds", "When the latest stall began.", {},
              unix_time(watch.last_stall_at.value_or("")));
  if (watch.health)
    metrics.add("watch_health_info", "The disk's health over the whole watch.",
                {label("health", name(*watch.health))}, 1);
  if (!watch.device) return;
  if (const auto& reads = watch.device->reads)
    metrics.add("watch_device_read_seconds", "The device's mean time for a read.", {},
                seconds(reads->time));
  metrics.add("watch_device_write_seconds", "The device's mean time for a write.", {},
              seconds(watch.device->write_time));
  metrics.add("watch_device_flush_seconds", "The device's mean time for a flush.", {},
              seconds(watch.device->flush_time));
  metrics.add("watch_device_queue", "The mean number of requests in the device's queue.", {},
              watch.device->queue);
  metrics.add("watch_io_pressure_ratio",
              "The share of time in which some task waited for any disk.", {},
              watch.device->pressure);
}

void add_check_metrics(const Check& check, Metrics& metrics) {
  metrics.add("check_passed", "1 if every limit was met.", {}, check.passed);
  for (const LimitResult& limit : check.limits) {
    metrics.add("limit_passed", "1 if the limit was met.", {label("limit", limit.name)},
                limit.passed());
  }
}

}  // namespace

std::optional<double> unix_time(std::string_view text) {
  constexpr std::size_t kThroughSeconds = 19;
  const std::size_t zone = text.find_first_of("Z+-", kThroughSeconds);
  if (zone == std::string_view::npos || (text[zone] != 'Z' && text.size() < zone + 5))
    return std::nullopt;
  bool valid = true;
  const auto part = [&](std::size_t at, std::size_t digits) {
    const auto number = parse_unsigned(text.substr(at, digits));
    valid &= number.has_value();
    return static_cast<unsigned>(number.value_or(0));
  };
  const std::chrono::year_month_day day{std::chrono::year(static_cast<int>(part(0, 4))),
                                        std::chrono::month(part(5, 2)),
                                        std::chrono::day(part(8, 2))};
  double seconds = part(11, 2) * 3600.0 + part(14, 2) * 60.0 + part(17, 2);
  if (text[zone] != 'Z')
    seconds +=
        (text[zone] == '-' ? 60.0 : -60.0) * (part(zone + 1, 2) * 60 + part(text.size() - 2, 2));
  if (!valid || !day.ok()) return std::nullopt;
  return Seconds(std::chrono::sys_days(day).time_since_epoch()).count() + seconds;
}

std::string prometheus_of(const Report& report) {
  Metrics metrics(report.target.path);
  metrics.add(
      "info", "What was measured, and by which version.",
      {label("version", report.tool.version), label("filesystem", report.target.filesystem.type),
       label("kernel", report.host.kernel)},
      1);
  metrics.add("complete", "1 if the run finished.", {}, report.complete);
  if (const std::optional<bool> holds = holds_a_cluster(report))
    metrics.add("holds_a_cluster", "1 if PostgreSQL can run on the volume.", {}, *holds);
  if (report.run)
    metrics.add("last_run_timestamp_seconds", "When the run began.", {},
                unix_time(report.run->started_at));
  if (const auto& method = report.recommendation.wal_sync_method) {
    metrics.add("recommendation_info", "The recommended wal_sync_method.",
                {label("method", name(*method)),
                 label("confidence", name(report.recommendation.confidence))},
                1);
  }
  for (const Verdict verdict : all_values<Verdict>()) {
    metrics.add("durability", "1 for the report's durability verdict, 0 for the others.",
                {label("verdict", name(verdict))}, verdict == report.durability.verdict);
  }
  for (const Severity severity : all_values<Severity>()) {
    metrics.add(
        "findings", "How many findings the report has.", {label("severity", name(severity))},
        static_cast<double>(std::ranges::count(report.findings, severity, &Finding::severity)));
  }
  add_figure_metrics(report, metrics);
  if (const auto* watch = if_ok(report.probes.watch)) add_watch_metrics(*watch, metrics);
  if (report.check) add_check_metrics(*report.check, metrics);
  return metrics.text();
}

std::string prometheus_of(const Check& check) {
  Metrics metrics(check.path);
  add_check_metrics(check, metrics);
  return metrics.text();
}

}  // namespace walprobe::formats
