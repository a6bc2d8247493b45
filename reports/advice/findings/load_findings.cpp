// Findings about latency at a fixed rate, and about stalls wherever they landed.
#include <fmt/format.h>

#include <cmath>

#include "experiment/turn_work.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A short row ends with a few commits under way, and a stall leaves a backlog on any disk.
bool falls_behind(const LoadRow& row) {
  const double offered = row.offered_per_second;
  // The square root is for pgbench, whose number of arrivals is random.
  const double excused = 3.0 * row.workload.clients +
                         3 * std::sqrt(offered * row.duration.value_or(0s).count()) +
                         offered * row.stalled.value_or(0s).count();
  return row.achieved.per_second.value_or(
      offered)<0.9 * offered&& static_cast<double>(row.unfinished_commits)>
      excused;
}

void add_row_findings(const Report& report, const LoadRow& row, const std::string& where,
                      Findings& findings) {
  if (falls_behind(row)) {
    findings.push_back(raised(
        "cannot_keep_up",
        fmt::format("{}, the disk completed only {} of the {} commits/s requested, so they queued",
                    where, format_number(*row.achieved.per_second),
                    format_number(row.offered_per_second)),
        "set --rate to your real peak; if commits still queue, give the WAL a faster disk or one "
        "of its own"));
    // The capacity answers for the user's own load, so there is nothing to act on.
    if (report.run && report.run->workload) {
      findings.back().severity = Severity::info;
      findings.back().hint = "use the capacity figure instead: this test is not your workload";
    }
  } else if (row.latency.max >= experiment::kStall && !(row.stalled > 0s)) {
    findings.push_back(
        raised("commit_stall",
               fmt::format("a commit waited {} {}", format_duration(*row.latency.max), where),
               row.load == Load::idle
                   ? "look for other users of this disk, throttling, or a failing drive"
                   : "give the WAL a disk of its own; --data-dir measures that layout"));
  }
  if (!row.latency.p99) {
    constexpr double kSamplesForP99 = 250;
    const auto samples = static_cast<double>(row.latency.count.value_or(0));
    findings.push_back(raised(
        "too_few_samples", fmt::format("{:.0f} commits {} are too few for a p99", samples, where),
        fmt::format("use {}, or a higher --rate",
                    longer_time(report, kSamplesForP99 / std::max(samples, 1.0)))));
  }
}

}  // namespace

void add_load_findings(const Report& report, Findings& findings) {
  if (const auto* server = if_ok(report.probes.postgres);
      server != nullptr && server->checkpoint_run) {
    for (const LoadRow& row : server->checkpoint_run->results)
      add_row_findings(
          report, row,
          while_under(row.load, shared_disk(report, "postgres")) + " with the real server",
          findings);
  }
  const LoadResult* load = if_ok(report.probes.load);
  if (load == nullptr) return;
  for (const LoadRow& row : load->results) {
    if (!row.outcome.ok()) {
      findings.push_back(raised(
          "load_not_measured",
          fmt::format("latency {} was not measured: {}",
                      while_under(row.load, shared_disk(report, "load")),
                      row.outcome.reason.value_or("")),
          "fix the cause and run again: without this row, the disk may look better than it is"));
      continue;
    }
    add_row_findings(report, row, while_under(row.load, shared_disk(report, "load")), findings);
    if (row.checkpoint && row.checkpoint->bytes_written * 2 < load->planned_checkpoint_bytes) {
      findings.push_back(raised(
          "small_checkpoint",
          fmt::format("the checkpoint wrote only {} of the planned {}, for lack of time or space",
                      format_size(row.checkpoint->bytes_written),
                      format_size(*load->planned_checkpoint_bytes)),
          "raise --time and --max-size: a cache can absorb a small checkpoint"));
    }
  }
}

void add_noise_findings(const Report& report, Findings& findings) {
  if (report.probes.watch) return;
  std::vector<std::string> noisy;
  for (const Figure& figure : figures_of(report)) {
    if (!figure.value || !figure.ci95) continue;
    const auto [low, high] = *figure.ci95;
    // A rate's interval is wider than ±50%, or a p99's spans a factor of ten.
    if (figure.rate != nullptr ? high - low > *figure.value
                               : figure.quantity == Quantity::commit_p99 && high > 10 * low)
      noisy.push_back(fmt::format("{} ({})", figure.name, figure.probe));
  }
  if (noisy.empty()) return;
  findings.push_back(
      raised("noisy_figures", "these figures varied a lot during the run: " + join(noisy, "; "),
             fmt::format("run again on a quiet host, or with {}", longer_time(report, 4))));
}

void add_stall_findings(const Report& report, Findings& findings) {
  if (!report.run || report.run->stalls.empty()) return;
  const std::vector<Stall>& stalls = report.run->stalls;
  const Stall worst = std::ranges::max(stalls, {}, &Stall::duration);
  const std::string others =
      stalls.size() == 1 ? "" : fmt::format(", the longest of {} stalls", stalls.size());
  const bool only_under_load =
      std::ranges::count(stalls, "load", &Stall::probe) == std::ssize(stalls) &&
      if_ok(report.probes.load) != nullptr && !(report.probes.load->results.front().stalled > 0s);
  findings.push_back(raised(
      "commit_stall",
      fmt::format("a synced write waited {} at {}, in the {} probe{}",
                  format_duration(worst.duration), worst.started_at, worst.probe, others),
      only_under_load ? "give the WAL a disk of its own; --data-dir measures that layout"
                      : "look for other users of this disk, throttling, or a failing drive"));
}

}  // namespace walprobe::advice
