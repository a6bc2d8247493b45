// Calls that are stubbed out or missing.
#include <algorithm>

#include "reports/advice/durability/hazards.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

void add_stub_hazards(const Target& target, Hazards& hazards) {
  std::vector<std::string> calls;
  std::vector<std::string> flags;
  for (const SyncMethod method : target.disabled_methods) {
    (syncs_by_flag(method) ? flags : calls).push_back(name(method));
  }
  const std::string libraries = join(target.sync_stub_libraries, ", ");
  if (!libraries.empty()) {
    hazards.push_back(
        {raised("sync_stubbed",
                libraries + " is preloaded, and turns syncs into calls that do nothing",
                "take it out of LD_PRELOAD and /etc/ld.so.preload, for the server too"),
         Verdict::unsafe, "a preloaded library turns syncs off"});
  } else if (!calls.empty()) {
    hazards.push_back(
        {raised("sync_stubbed",
                "something intercepts " + join(calls, " and ") +
                    ": syncing a pipe succeeded, which the real kernel call never allows",
                "remove the seccomp filter (such as systemd-nspawn --suppress-sync) or the "
                "preloaded library that intercepts the call"),
         Verdict::unsafe, "sync calls are intercepted and do nothing"});
  } else if (!flags.empty()) {
    hazards.push_back(
        {raised("sync_flags_dropped",
                "the sync flag (O_DSYNC or O_SYNC) is dropped when a file is opened, so commits "
                "would not be durable under " +
                    join(flags, " or "),
                "use fdatasync, and look in LD_PRELOAD and /etc/ld.so.preload for the cause")});
  }
}

}  // namespace

void add_call_hazards(const Target& target, Hazards& hazards) {
  add_stub_hazards(target, hazards);
  for (const MissingCall& missing : target.missing_calls) {
    Hazard hazard{
        raised("call_missing",
               missing.call + " fails here (" + missing.error + "), and PostgreSQL relies on it",
               "use a local Linux file system, and allow the call in any sandbox")};
    if (missing.server_tolerates()) {
      hazard.finding.severity = Severity::info;
      hazard.finding.message =
          missing.call + " fails here (" + missing.error +
          "). PostgreSQL carries on without it, so " +
          (missing.call == "sync_file_range" ? "a checkpoint's writes reach the disk in bursts"
                                             : "nothing forces new and renamed files to disk, "
                                               "unless the file system does so itself");
    }
    if (missing.call == "sync_file_range") {
      hazard.finding.hint +=
          "; or set checkpoint_flush_after, bgwriter_flush_after and backend_flush_after to 0";
    } else {
      const bool syncs_files = missing.call == "fsync" || missing.call == "fdatasync";
      hazard.limit = syncs_files ? Verdict::unsafe : Verdict::unverified;
      hazard.headline = missing.call + " does not work here";
    }
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace walprobe::advice
