// Findings about the run itself, and the methods.
#include <fmt/core.h>

#include <cmath>

#include "reports/advice/method/method_ranking.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {

void add_run_findings(const Report& report, Findings& findings) {
  if (!report.run) return;
  const RunRecord& run = *report.run;
  if (run.error) {
    findings.push_back(
        raised("run_failed", without_log(*run.error),
               run.cure.value_or("check the kernel log (dmesg) and the drive's health; PostgreSQL "
                                 "stops with a PANIC when its WAL meets an I/O error")));
  } else if (!run.interrupted_by) {
    for (const std::string& failure : failed_probes(report.probes))
      findings.push_back(
          raised("probe_failed", failure,
                 "fix the cause and run again, or leave the probe out with --probe"));
  }
  if (run.paused > 0s) {
    findings.push_back(raised("paused",
                              "walprobe itself was not running for " + format_duration(run.paused) +
                                  ": it or its virtual machine was stopped or frozen. That time is "
                                  "not counted against the disk",
                              "if you did not stop it, look for snapshots, live migration or an "
                              "overloaded host: PostgreSQL would stall here too"));
  }
  if (run.interrupted_by) {
    findings.push_back(raised("interrupted",
                              fmt::format("signal {} ended the run early", *run.interrupted_by),
                              "run again and let it finish; a lower --time shortens the run"));
  }
  if (run.erased) {
    findings.push_back(
        raised("raw_device",
               "this run may have overwritten " + describe(*run.erased) + ", and nothing else",
               "run again on a directory once the device has its file system"));
  }
  if (run.other_cpu > kBusyHost && !report.probes.watch) {
    findings.push_back(raised("busy_host",
                              fmt::format("other programs used {:.0f}% of the CPU during the run, "
                                          "so the disk may be faster than it looks",
                                          100 * *run.other_cpu),
                              "run again while the host is idle"));
  }
  if (!run.settings.fsync) {
    findings.push_back(
        raised("fsync_off",
               "fsync is off in these settings: the server would never sync, and a power cut could "
               "corrupt the cluster. walprobe measured with fsync on",
               "set fsync = on and reload"));
  }
}

void add_method_findings(const Report& report, Findings& findings) {
  const Recommendation& advice = report.recommendation;
  if (!advice.wal_sync_method || advice.basis == Basis::imported) return;
  bool undecided = false;
  for (const Challenger& challenger : challengers(report)) {
    const std::string method = name(challenger.method);
    if (challenger.doubt) {
      findings.push_back(raised(
          "method_skips_flush", method + " does not seem to reach the disk: " + *challenger.doubt,
          "do not use it here; look for an LD_PRELOAD library, a sandbox or a file "
          "system that ignores it"));
    } else if (challenger.relies_on_fua && advice.wal_sync_method == challenger.method) {
      findings.push_back(
          raised("method_relies_on_fua",
                 method + " asks the drive to store each write at once (FUA) and sends no "
                          "cache flush, so it is only as safe as that firmware feature",
                 "test it before you use it: walprobe powercut write DIR --method " + method +
                     " -c debug_io_direct=wal"));
    }
    undecided |= !challenger.doubt && challenger.ruling == stats::Ruling::cannot_tell;
  }
  if (undecided && advice.confidence == Confidence::inconclusive) {
    findings.push_back(raised(
        "methods_unresolved",
        "the noise was too large to show or rule out a gain of 5% from another method",
        fmt::format("keep fdatasync, or try {} while the disk is quiet", longer_time(report, 4))));
  }
}

std::string longer_time(const Report& report, double factor) {
  const Seconds time = report.run ? report.run->options.time : Seconds(30);
  return fmt::format("--time {:.0f}s", std::ceil(time.count() * factor));
}

}  // namespace walprobe::advice
