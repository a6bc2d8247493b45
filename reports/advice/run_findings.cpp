// Findings about the run itself, the methods and the load.
#include <fmt/core.h>

#include <cmath>

#include "reports/advice/contest.hpp"
#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

// Long enough for a user to notice, and ten times etcd's limit for a WAL sync.
constexpr Micros kStall = 100ms;

std::string under(Load load) {
  switch (load) {
    case Load::idle:
      return "on an idle disk";
    case Load::checkpoint:
      return "during a checkpoint";
    case Load::background:
      break;
  }
  return "under background I/O";
}

std::string longer_time(const Report& report, double factor) {
  const Seconds time = report.run ? report.run->options.time : Seconds(30);
  return fmt::format("--time {:.0f}s", std::ceil(time.count() * factor));
}

void add_row_findings(const Report& report, const LoadRow& row, Findings& findings) {
  const double achieved = row.achieved.per_second.value_or(row.offered_per_second);
  if (achieved < 0.9 * row.offered_per_second) {
    findings.push_back(
        {"cannot_keep_up", Severity::warning,
         fmt::format("{} the disk took {} of the {} commits offered each second", under(row.load),
                     format_number(achieved), format_number(row.offered_per_second)),
         "that row's latency grows with the length of the run; set --rate to your "
         "real peak, and if it still falls behind, give the WAL a faster disk or one of its own"});
  } else if (row.latency.max >= kStall) {
    findings.push_back(
        {"commit_stall", Severity::warning,
         fmt::format("a commit waited {} {}", format_duration(*row.latency.max), under(row.load)),
         row.load == Load::idle
             ? "look for other users of this disk, throttling, or a failing drive"
             : "give the WAL a disk of its own; --data-dir measures that layout"});
  }
  if (!row.latency.p99) {
    constexpr double kSamplesForP99 = 250;
    const auto samples = static_cast<double>(row.latency.count.value_or(0));
    findings.push_back(
        {"too_few_samples", Severity::info,
         fmt::format("{:.0f} commits {} are too few for a p99", samples, under(row.load)),
         fmt::format("use {}, or a higher --rate",
                     longer_time(report, kSamplesForP99 / std::max(samples, 1.0)))});
  }
}

}  // namespace

void add_run_findings(const Report& report, Findings& findings) {
  if (!report.run) return;
  const RunRecord& run = *report.run;
  if (run.error) {
    findings.push_back({"run_failed", Severity::critical, *run.error,
                        "check free space, the kernel log (dmesg) and the drive's health; "
                        "PostgreSQL stops with a PANIC when its WAL meets an I/O error"});
  }
  if (run.interrupted_by) {
    findings.push_back({"interrupted", Severity::warning,
                        fmt::format("signal {} ended the run early", *run.interrupted_by),
                        "run it again to its end; --time makes it shorter"});
  }
  if (run.erased) {
    findings.push_back(
        {"raw_device", Severity::info,
         "this run may have overwritten " + describe(*run.erased) + ", and nothing else",
         "run again on a directory once the device has its file system"});
  }
  if (run.other_cpu > 0.4) {
    findings.push_back({"busy_host", Severity::warning,
                        fmt::format("other programs used {:.0f}% of the processors during the run, "
                                    "so the disk may be faster than it looks",
                                    100 * *run.other_cpu),
                        "run again while the host is idle"});
  }
  if (!run.settings.fsync) {
    findings.push_back({"fsync_off", Severity::critical,
                        "fsync is off in these settings: the server would never sync, and a power "
                        "cut could corrupt the cluster. The figures here are with it on",
                        "set fsync = on and reload"});
  }
}

void add_method_findings(const Report& report, Findings& findings) {
  const Recommendation& advice = report.recommendation;
  if (!advice.wal_sync_method || advice.basis == Basis::imported) return;
  bool undecided = false;
  for (const Challenger& challenger : challengers(report)) {
    const std::string method = name(challenger.method);
    if (challenger.doubt) {
      findings.push_back({"method_skips_flush", Severity::warning,
                          method + " does not seem to reach the disk: " + *challenger.doubt,
                          "do not use it here; look for an LD_PRELOAD library, a sandbox or a file "
                          "system that ignores it"});
    } else if (challenger.relies_on_fua && advice.wal_sync_method == challenger.method) {
      findings.push_back({"method_relies_on_fua", Severity::warning,
                          method + " asks the drive to store each write at once (FUA) and sends no "
                                   "cache flush, so it is only as safe as that firmware feature",
                          "before you use it: walprobe powercut write DIR --method " + method +
                              " -c debug_io_direct=wal"});
    }
    undecided |= !challenger.doubt && challenger.standing == Standing::undecided;
  }
  if (undecided && advice.confidence == Confidence::inconclusive) {
    findings.push_back(
        {"methods_unresolved", Severity::info,
         "the noise was too large to show or rule out a gain of 5% from another method",
         fmt::format("keep fdatasync, or try {} while the disk is quiet", longer_time(report, 4))});
  }
}

void add_load_findings(const Report& report, Findings& findings) {
  const LoadResult* load = if_ok(report.probes.load);
  if (load == nullptr) return;
  for (const LoadRow& row : load->results) {
    if (!row.outcome.ok()) {
      findings.push_back({"load_not_measured", Severity::warning,
                          fmt::format("latency {} was not measured: {}", under(row.load),
                                      row.outcome.reason.value_or("")),
                          "cure that and run again: the other rows may flatter this disk"});
      continue;
    }
    add_row_findings(report, row, findings);
    if (row.checkpoint && row.checkpoint->bytes_written * 2 < load->planned_checkpoint_bytes) {
      findings.push_back(
          {"small_checkpoint", Severity::info,
           fmt::format("the checkpoint wrote {} and not the planned {}, for lack of time or space",
                       format_size(row.checkpoint->bytes_written),
                       format_size(*load->planned_checkpoint_bytes)),
           "a small checkpoint can hide in a cache: raise --time and --max-size"});
    }
  }
}

}  // namespace walprobe::advice
