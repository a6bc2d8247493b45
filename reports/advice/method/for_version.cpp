// The advice that depends on the server's version. It can be given again for a stored report.
#include <fmt/format.h>

#include <algorithm>

#include "reports/advice/capacity/compression.hpp"
#include "reports/advice/reads/scan_settings.hpp"
#include "reports/advice/rules.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

void add_compression(const Report& report, Recommendation& advice) {
  const CapacityResult* capacity = if_ok(report.probes.capacity);
  if (capacity == nullptr || !report.run || !report.run->workload || !is_sound(report) ||
      capacity->limited_by != LimitedBy::bandwidth || !capacity->split ||
      std::ranges::count(report.run->options.fixed_settings, "wal_compression") > 0)
    return;
  const RunRecord& run = *report.run;
  if (auto setting =
          advise_compression(capacity->workload, tested_settings(report), *capacity->split,
                             run.cluster ? run.cluster->wal_compression_methods
                                         : run.workload->wal_compression_methods,
                             advice.server_major))
    advice.settings.push_back(std::move(*setting));
}

// Null if they were advised, or were never asked about.
std::optional<std::string> why_no_scan_advice(const Report& report) {
  if (!report.probes.reads || !report.run || scan_host_of(report)) return std::nullopt;
  const ReadsResult& reads = *report.probes.reads;
  if (!reads.outcome.ok()) return reads.outcome.reason;
  if (report.run->erased)
    return "PostgreSQL reads through a file system, so run again on a directory";
  if (reads.cache == ReadCache::answered) return "a cache answered the reads";
  if (shared_disk(report, "reads"))
    return "other programs were using the disk; run again without them";
  return "too little was measured; raise --time";
}

std::vector<LeftAlone> left_alone(const Report& report) {
  if (!report.probes.reads || !is_sound(report)) return {};
  const std::optional<double> ratio = report.probes.reads->random_to_sequential;
  std::vector<LeftAlone> settings{
      {"random_page_cost",
       (ratio ? fmt::format("a cold page takes {} times as long at random as in sequence, but ",
                            format_number(*ratio))
              : "") +
           "the right value also depends on how much of your data is cached, which no disk test "
           "can show"},
      {"io_method",
       "published results conflict, and with io_uring a server fails to start in many containers"},
      {"full_page_writes",
       "keep it on. No test can show that a disk never tears a page, and one torn page is "
       "corruption"}};
  if (const auto why = why_no_scan_advice(report))
    settings.push_back({"effective_io_concurrency", *why});
  return settings;
}

}  // namespace

void advise_for_version(Report& report) {
  Recommendation& advice = report.recommendation;
  advice.server_major = advised_major(report);
  advice.with_version.reset();
  std::erase_if(advice.settings, [&](const AdvisedSetting& setting) {
    const SettingRow* row = find_setting(setting.name);
    return row != nullptr && (row->is(SettingRow::kOfScans) || row->name == "wal_compression" ||
                              !row->exists_in(advice.server_major));
  });
  // Where no method could be named for a fault of the run, nothing else is advised either.
  if (!advice.wal_sync_method && report.probes.methods) return;
  add_compression(report, advice);
  if (const std::optional<ScanHost> host = scan_host_of(report)) {
    const ScanAdvice scans = advise_on_scans({*host}, advice.server_major);
    std::ranges::copy_if(scans.settings, std::back_inserter(advice.settings),
                         [&](const AdvisedSetting& setting) {
                           return may_advise(setting.name, advice.server_major);
                         });
    advice.with_version = scans.with_version;
  }
  advice.not_advised = left_alone(report);
}

}  // namespace walprobe::advice
