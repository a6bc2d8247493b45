#include "reports/advice/capture/captured.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/capture/workload_advice.hpp"
#include "reports/model/findings.hpp"
#include "workload/fit.hpp"
#include "workload/from_log.hpp"

namespace walprobe::advice {

std::optional<Finding> unread_lines_finding(const ServerLog& log) {
  if (log.translated)
    return raised("log_unread", "the log is translated, and walprobe reads only English messages",
                  "set lc_messages = 'C' and reload, or use --dbname");
  if (log.unread_lines > 0)
    return raised(
        "log_unread",
        fmt::format("{} {} like checkpoint output, but could not be read", log.unread_lines,
                    log.unread_lines == 1 ? "line looks" : "lines look"),
        "give the log as the server wrote it, with whole lines");
  if (log.dropped_lines == 0) return std::nullopt;
  return raised("log_unread",
                fmt::format("the oldest {} lines were left out, to save memory", log.dropped_lines),
                "give the older files separately");
}

std::string cure_for_long_sync(const ServerLog& log) {
  const std::uint64_t pages = std::ranges::max(log.checkpoints, {}, &LoggedCheckpoint::sync).pages;
  if (pages >= kLargeCheckpointPages)
    return "keep checkpoint_flush_after above 0, and lower vm.dirty_background_bytes";
  return fmt::format("that checkpoint wrote only {} pages: `walprobe watch` shows who else writes",
                     pages);
}

WorkloadFile workload_of(const ServerLog& log, std::optional<double> commits_per_second) {
  const std::optional<Finding> unread = unread_lines_finding(log);
  if (log.checkpoints.empty())
    throw UsageError("no checkpoint was found in the log" + (unread ? ": " + unread->message : ""),
                     unread ? unread->hint : "set log_checkpoints = on, or use --dbname");
  const auto [capture, wal_to_hold] = workload::from_log(log);
  WorkloadFile file{capture};
  file.peak.commits = commits_per_second;
  // --rate asks for a file that `size` and `run` can use.
  if (commits_per_second && !file.peak.page_writes)
    throw UsageError("with --rate, the log must have two checkpoints in a row, with timestamps",
                     "give more of the log, or leave out --rate to see what this part shows");
  if (commits_per_second) workload::check_figures(file, "the log");
  if (workload::has_too_little_wal(file))
    file.findings.push_back(raised(
        "commits_uncertain",
        fmt::format("the log shows {} of WAL a second, too little for {} commits, so walprobe "
                    "assumes more",
                    format_size(static_cast<std::uint64_t>(*file.peak.wal_bytes)),
                    format_number(*commits_per_second)),
        "give a log from a busy time, and count only the commits that write in --rate"));
  if (unread) file.findings.push_back(*unread);
  if (!file.peak.wal_bytes) {
    file.findings.push_back(raised(
        "rate_unknown",
        file.mean
            ? "the log's checkpoint lines have no distance= field, so the WAL rate is unknown"
            : "the WAL rate is unknown: the log does not have two consecutive checkpoints with "
              "timestamps",
        "give more of the log, from version 9.5 or later, with %m in its log_line_prefix"));
  }
  if (!commits_per_second)
    file.findings.push_back(raised(
        "rate_unknown", "a server log does not show the commit rate, which `run` and `size` need",
        "add --rate with your peak write transactions per second, or use --dbname"));
  // Up to version 10 a server kept the WAL of two checkpoints. The logs of versions 10 and 11 look
  // the same, so both are treated as version 10.
  advise_on(file, wal_to_hold, log.before_version_12 && !log.since_version_12);
  for (Finding& finding : file.findings) {
    if (finding.code == "long_checkpoint_sync") finding.hint = cure_for_long_sync(log);
  }
  if (wal_to_hold && !log.before_version_12 && !log.since_version_12) {
    file.settings.back().reason += ". On version 10, add 50%";
    file.settings.back().brief = "or more: on version 10, add 50%";
  }
  return file;
}

}  // namespace walprobe::advice
