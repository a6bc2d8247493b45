#include "reports/advice/imports/imported.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/judge_report.hpp"
#include "reports/advice/method/method_ranking.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

using Part = TranscriptPart;

// pg_test_fsync times its rows one after another and gives only means, so a gap smaller than this
// factor is often noise.
constexpr double kClearGap = 1.25;

std::optional<double> rate_in(const Transcript& transcript, Part part, std::string_view label,
                              unsigned writes = 0) {
  for (const TranscriptRow& row : transcript.rows) {
    if (row.part == part && row.label == label && (writes == 0 || row.writes == writes))
      return row.per_second;
  }
  return std::nullopt;
}

bool exceeds(std::optional<double> rate, std::optional<double> other, double factor) {
  return rate && other && *rate > *other * factor;
}

void add_transcript_row(const TranscriptRow& row, bool direct_io, Probes& probes) {
  Latency latency;
  if (row.per_second) latency.mean = Seconds(1 / *row.per_second);
  if (row.part == Part::unsynced && probes.methods) probes.methods->unsynced_write = latency;
  const auto method = from_name<SyncMethod>(row.label);
  if (!method) return;
  const bool direct = direct_io && syncs_by_flag(*method);
  const Outcome outcome =
      row.per_second ? Outcome{} : skipped("pg_test_fsync printed n/a for this method");
  if (row.part == Part::one_write) {
    if (!probes.methods) probes.methods.emplace();
    probes.methods->results.push_back(
        {*method, direct, {1, row.write_bytes}, outcome, {row.per_second}, latency});
  } else {
    if (!probes.sizes) probes.sizes.emplace();
    probes.sizes->results.push_back(
        {*method, direct, row.writes, row.write_bytes, outcome, {row.per_second}, latency});
  }
}

// People leave out whole sections on purpose. Only one that stops halfway shows a run cut short.
void note_gaps(const Transcript& transcript, Report& report) {
  constexpr std::array<std::ptrdiff_t, 5> kRowsOfPart{4, 4, 5, 2, 1};
  std::vector<std::string> missing;
  std::vector<std::string> partial;
  for (const Part part : all_values<Part>()) {
    const auto rows = std::ranges::count_if(transcript.rows, [part](const TranscriptRow& row) {
      return row.part == part && row.label != "fsync_writethrough";
    });
    if (rows < kRowsOfPart.at(static_cast<std::size_t>(part)))
      (rows == 0 ? missing : partial).push_back(name(part));
  }
  report.complete = partial.empty() && !transcript.aborted && !transcript.ends_in_heading &&
                    report.probes.methods;
  if (!report.complete) {
    const std::string cause =
        transcript.aborted ? "pg_test_fsync stopped with an error" : "the output is cut short";
    report.findings.push_back(
        raised("import_incomplete",
               cause + (partial.empty() ? "" : "; rows are missing under: " + join(partial, ", ")),
               "paste the whole output; if pg_test_fsync failed at a small write size, the drive "
               "probably has 4 kB sectors, which `walprobe run` handles"));
  }
  if (!missing.empty()) {
    report.findings.push_back(
        raised("import_sections_missing",
               "these sections of the output are missing: " + join(missing, ", "),
               "paste all five sections, so that the figures can be checked against each other"));
  }
}

// Rows that cannot all be true of a steady disk.
std::optional<std::string> contradiction(const Transcript& transcript) {
  const auto rate = [&](Part part, std::string_view label, unsigned writes = 0) {
    return rate_in(transcript, part, label, writes);
  };
  const auto apart = [](auto one, auto other, double factor) {
    return exceeds(one, other, factor) || exceeds(other, one, factor);
  };
  if (apart(rate(Part::two_writes, "open_sync"), rate(Part::ladder, "open_sync", 2), 1.5)) {
    return fmt::format("two 8 kB open_sync writes were timed twice, at {}/s and {}/s",
                       format_number(*rate(Part::two_writes, "open_sync")),
                       format_number(*rate(Part::ladder, "open_sync", 2)));
  }
  for (const std::string_view method : names_of(SyncMethod{})) {
    if (exceeds(rate(Part::two_writes, method), rate(Part::one_write, method), kClearGap))
      return fmt::format("{} was faster with two writes than with one", method);
  }
  for (unsigned writes = 1; writes < 16; writes *= 2) {
    if (exceeds(rate(Part::ladder, "open_sync", 2 * writes),
                rate(Part::ladder, "open_sync", writes), kClearGap)) {
      return fmt::format("{} synced writes were faster than {}", 2 * writes, writes);
    }
  }
  if (exceeds(rate(Part::one_write, "fsync"), rate(Part::one_write, "fdatasync"), kClearGap))
    return "fsync was faster than fdatasync, which does less";
  if (exceeds(rate(Part::one_write, "fsync"), rate(Part::descriptor, "write,fsync,close"), 2))
    return "two rows that both time a write and its fsync differ by more than a factor of two";
  return std::nullopt;
}

// A lone mean has no interval.
stats::Ruling judge_means(double rate, double baseline, double margin) {
  return stats::judge(stats::gain_of(rate / baseline, 0, 0), margin);
}

void explain_methods(const Transcript& transcript, bool steady, Recommendation& advice) {
  const auto baseline = rate_in(transcript, Part::one_write, "fdatasync");
  if (!advice.wal_sync_method || !baseline) return;
  std::optional<double> best;
  for (const SyncMethod method :
       {SyncMethod::open_datasync, SyncMethod::fsync, SyncMethod::open_sync}) {
    const auto rate = rate_in(transcript, Part::one_write, name(method));
    if (!rate) continue;
    best = std::max(best, rate);
    const bool tied = judge_means(*rate, *baseline, stats::kMargin) == stats::Ruling::same;
    advice.reasons.push_back(fmt::format("{} against fdatasync: {}{}", name(method),
                                         format_change(*rate / *baseline), tied ? ", a tie" : ""));
  }
  if (!steady) {
    advice.reasons.front() = "keep the default: the run was too unstable to rank the methods";
  } else if (best && judge_means(*best, *baseline, stats::kMargin) != stats::Ruling::better) {
    const bool ahead = judge_means(*best, *baseline, kClearGap) == stats::Ruling::worse;
    advice.confidence = ahead ? Confidence::clear : Confidence::tie;
    advice.reasons.front() = ahead ? "keep the default: every other method was much slower"
                                   : "keep the default: no other method was faster by 5% or more";
  }
  advice.settings.front().reason = advice.reasons.front();
}

// Windows has no O_SYNC. On Linux open_sync fails only where open_datasync does too.
bool looks_like_windows(const Transcript& transcript) {
  return std::ranges::any_of(transcript.rows, [&](const TranscriptRow& row) {
    return row.label == "open_sync" && !row.per_second &&
           rate_in(transcript, row.part, "open_datasync");
  });
}

void weigh_open_datasync(const Transcript& transcript, Report& report) {
  const auto opened = rate_in(transcript, Part::one_write, "open_datasync");
  const auto flushed = rate_in(transcript, Part::one_write, "fdatasync");
  if (!exceeds(opened, flushed, 10)) return;
  report.findings.push_back(
      raised("method_skips_flush",
             fmt::format("open_datasync is {:.0f} times as fast as fdatasync, so it probably skips "
                         "the flush, as it does on Windows",
                         *opened / *flushed),
             "use fdatasync, unless a power cut shows that open_datasync is safe there"));
}

void weigh_other_system(const Transcript& transcript, Report& report) {
  const auto through = rate_in(transcript, Part::one_write, "fsync_writethrough");
  if (!through && !transcript.other_system && !looks_like_windows(transcript) &&
      !rate_in(transcript, Part::two_writes, "fsync_writethrough"))
    return;
  report.recommendation = {.basis = Basis::imported,
                           .reasons = {"this was not measured on Linux",
                                       "run walprobe on the machine that will hold the WAL"}};
  Finding finding = raised("import_other_system",
                           "this output comes from another system, such as macOS or Windows, where "
                           "the sync methods work differently",
                           "do not choose a Linux server's settings from this output");
  if (!exceeds(rate_in(transcript, Part::one_write, "open_datasync"), through, 3) &&
      !exceeds(rate_in(transcript, Part::one_write, "fdatasync"), through, 3)) {
    return report.findings.push_back(std::move(finding));
  }
  finding.message += fmt::format(
      "; fsync_writethrough, at {}/s, reaches the disk, while the much faster methods probably "
      "reach only its cache",
      format_number(*through));
  raise_suspicion("only fsync_writethrough waits for the disk", std::move(finding), report);
}

void weigh_sync_cost(const Transcript& transcript, Report& report) {
  const auto unsynced = rate_in(transcript, Part::unsynced, "write");
  if (exceeds(rate_in(transcript, Part::one_write, "fdatasync"), unsynced, 0.5) &&
      report.durability.verdict != Verdict::suspect) {
    raise_suspicion(
        "a synced write costs little more than an unsynced one",
        raised("import_sync_is_free",
               "fdatasync adds almost nothing to a write, as in RAM or where syncs are turned off",
               "use `walprobe run` on the tested directory to find the cause"),
        report);
  }
  if (exceeds(rate_in(transcript, Part::descriptor, "write,close,fsync"),
              rate_in(transcript, Part::descriptor, "write,fsync,close"), 5)) {
    raise_suspicion("fsync through another descriptor seems to do nothing",
                    raised("import_descriptor_ignored",
                           "fsync was far faster through a file descriptor that had not done the "
                           "write, so it may have synced nothing; PostgreSQL relies on such syncs",
                           "run `walprobe powercut` on that file system"),
                    report);
  }
}

void state_limits(const Transcript& transcript, Report& report) {
  report.findings.push_back(raised(
      "import_unlike_server",
      std::string(transcript.direct ? "pg_test_fsync's open_datasync and open_sync rows used "
                                      "O_DIRECT, which PostgreSQL by default does not, and "
                                    : "pg_test_fsync's open_datasync and open_sync rows ") +
          "synced twice in the two-write section, whereas PostgreSQL writes both pages in one call",
      "rank the methods with `walprobe run`, which writes as the server does"));
  report.findings.push_back(raised(
      "import_means_only",
      "pg_test_fsync gives one mean for each row: it cannot show noise, tail latency, stalls, "
      "group commit or checkpoints, nor whether a sync reaches stable storage",
      "use `walprobe run` to measure those; for a spinning disk, add --rpm to check these rates "
      "against its rotation speed"));
}

}  // namespace

Report report_of_transcript(const Transcript& transcript, const ImportFacts& facts) {
  Probes probes;
  for (const TranscriptRow& row : transcript.rows)
    add_transcript_row(row, transcript.direct, probes);
  Report report = report_of_import(std::move(probes), facts, "pg_test_fsync");
  if (!report.recommendation.wal_sync_method)
    report.recommendation.reasons = {"the output has no rate for fdatasync with one write"};
  const auto unstable = contradiction(transcript);
  if (unstable) {
    report.findings.push_back(raised("import_unstable", "the run was unstable: " + *unstable,
                                     "trust no single row; `walprobe run` interleaves the methods, "
                                     "so that noise affects them equally"));
  }
  explain_methods(transcript, !unstable, report.recommendation);
  weigh_other_system(transcript, report);
  weigh_open_datasync(transcript, report);
  for (const Part part : {Part::one_write, Part::two_writes}) {
    for (const char* method : {"fdatasync", "fsync"}) {
      if (const auto rate = rate_in(transcript, part, method))
        weigh_sync_time(Seconds(1 / *rate), report);
    }
  }
  weigh_sync_cost(transcript, report);
  note_gaps(transcript, report);
  state_limits(transcript, report);
  report.findings = gravest_first(report.findings);
  return report;
}

}  // namespace walprobe::advice
