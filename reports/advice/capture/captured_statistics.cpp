#include "reports/advice/capture/captured.hpp"

#include <fmt/format.h>

#include "reports/advice/capture/workload_advice.hpp"
#include "reports/model/findings.hpp"
#include "workload/from_statistics.hpp"

namespace walprobe::advice {
namespace {

void add_gaps(const workload::Sampled& sampled, unsigned missed, WorkloadFile& file) {
  if (!sampled.saw_whole_checkpoint) {
    file.findings.push_back(
        raised("no_whole_checkpoint",
               "the capture did not cover a whole checkpoint, so the WAL and page write rates may "
               "be far off",
               fmt::format("capture for --time {:.0f}s or more, while the server is busy",
                           2 * file.given_settings().checkpoint_timeout.count())));
  }
  if (sampled.gaps + missed == 0) return;
  file.findings.push_back(raised(
      "capture_gaps",
      std::string("the capture has gaps: ") + (sampled.gaps > 0
                                                   ? "the server restarted or reset its statistics"
                                                   : "the server did not always answer"),
      "the figures leave the gaps out; capture again if your peak fell in one"));
}

void add_others(const workload::OthersIo& others, WorkloadFile& file) {
  std::vector<std::string> parts;
  for (const auto& [bytes, what] :
       {std::pair{others.bytes_read, " of reads"}, {others.bytes_written, " of writes"}}) {
    if (bytes > 0) parts.push_back(format_size(static_cast<std::uint64_t>(bytes)) + what);
  }
  if (parts.empty()) return;
  file.findings.push_back(
      raised("others_left_out",
             "the disk had " + join(parts, " and ") +
                 " a second from other programs; the workload leaves those out",
             "if those programs will share the new volume, add their I/O to what you buy"));
}

// Adds a finding for each uncertain figure that could move the answer by a tenth or more.
void add_doubts(const workload::Sampled& sampled, WorkloadFile& file) {
  const WorkloadRates& peak = file.peak;
  const double matters = std::max((*peak.commits + *peak.page_writes) / 10, 10.0);
  if (*peak.page_reads - *peak.least_page_reads >= matters) {
    file.findings.push_back(raised(
        "reads_may_be_cached",
        fmt::format("between {} and {} reads a second reach the disk; the kernel's cache hides the "
                    "exact figure. walprobe assumes the higher one",
                    format_number(*peak.least_page_reads), format_number(*peak.page_reads)),
        "capture on the server's host, or copy the disk's read rate into the file's "
        "page_reads_per_second and least_page_reads_per_second"));
  }
  if (*peak.backend_writes >= matters / 10 && !sampled.on_host) {
    file.findings.push_back(
        raised("bursts_may_merge",
               fmt::format("backends write {} pages a second, which walprobe assumes are "
                           "scattered. If they are adjacent, the disk handles much more",
                           format_number(*peak.backend_writes)),
               "capture on the server's host"));
  }
  if (sampled.transaction_ids_per_second > *peak.commits) {
    file.findings.push_back(
        raised("commits_uncertain",
               fmt::format("the server used {} transaction ids a second, but its WAL syncs suggest "
                           "only {} commits. Savepoints or asynchronous commits can cause this",
                           format_number(sampled.transaction_ids_per_second),
                           format_number(*peak.commits)),
               "if you know the number of commits that write, set commits_per_second to it"));
  }
  if (sampled.unreported_wal_share > 0) {
    file.findings.push_back(
        raised("work_unreported",
               fmt::format("{:.0f}% of the WAL came from a statement that had not ended, so its "
                           "pages are an estimate",
                           100 * sampled.unreported_wal_share),
               "if that vacuum or bulk load is not part of your peak, capture again without it"));
  }
}

}  // namespace

WorkloadFile workload_of(std::span<const ServerSample> samples, const ServerSettings& shown,
                         unsigned missed) {
  const workload::Sampled sampled = workload::from_statistics(samples, shown);
  WorkloadFile file{sampled.capture};
  add_gaps(sampled, missed, file);
  add_others(sampled.others, file);
  add_doubts(sampled, file);
  if (file.peak.commits == 0)
    file.findings.push_back(
        raised("rate_unknown",
               "the server committed no writes during the capture, so there is no workload to test",
               "capture while the server is busy"));
  advise_on(file, sampled.wal_position_per_second);
  return file;
}

}  // namespace walprobe::advice
