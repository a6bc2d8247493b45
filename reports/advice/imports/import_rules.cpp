#include "reports/advice/imports/imported.hpp"

#include "reports/advice/judge_report.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {

Report report_of_import(Probes probes, const ImportFacts& facts, const std::string& tool) {
  Report report{.tool = this_tool(),
                .host = {facts.host},
                .recommendation = {.basis = Basis::imported},
                .probes = std::move(probes)};
  if (facts.rpm)
    report.target.devices.push_back(
        {.name = "imported", .kind = "other", .leaf = true, .rpm = facts.rpm});
  judge_report(report);
  // Set the path only after `judge_report`, or the findings would tell the reader to test it.
  report.target.path = facts.source;
  report.durability.evidence.resize(1);
  if (report.durability.verdict >= Verdict::unverified)
    report.durability = {Verdict::unverified,
                         {tool + " cannot show whether syncs reach stable storage"}};
  return report;
}

void raise_suspicion(const std::string& headline, Finding finding, Report& report) {
  report.durability.verdict = Verdict::suspect;
  report.durability.evidence.insert(report.durability.evidence.begin(), headline);
  report.findings.push_back(std::move(finding));
}

void weigh_sync_time(Micros time, Report& report) {
  // Even the fastest drives with protected caches take twice as long as this.
  constexpr Micros kQuickestDisk = 5us;
  if (time >= kQuickestDisk ||
      std::ranges::count(report.findings, "import_sync_is_free", &Finding::code) > 0)
    return;
  raise_suspicion("no disk syncs in " + format_duration(time),
                  raised("import_sync_is_free",
                         "a sync took " + format_duration(time) +
                             ", which no disk can do: the files were in RAM, or syncs were turned "
                             "off or not waited for",
                         "use `walprobe run` on the tested directory to find the cause"),
                  report);
}

}  // namespace walprobe::advice
