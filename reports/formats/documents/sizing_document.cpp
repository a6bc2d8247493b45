#include "reports/formats/documents/result_documents.hpp"

#include <fmt/format.h>

#include "reports/formats/documents/report_answer.hpp"
#include "reports/formats/documents/report_document.hpp"

namespace walprobe::formats {
namespace {

std::string in_gib(double bytes) { return format_number(std::ceil(bytes / kGiB)) + " GiB"; }

Headline order_headline(const Sizing& sizing) {
  const VolumeCaps& caps = sizing.best();
  const std::string order =
      sizing.space_bytes
          ? fmt::format("{} IOPS, {} MiB/s and {}", format_number(*caps.iops),
                        format_number(*caps.bytes_per_second / kMiB), in_gib(*sizing.space_bytes))
          : describe(caps);
  const std::string with_changes = order + (sizing.tuned ? ", with the changes below" : "");
  if (sizing.untested) return {"Buy", "Only a rough guess", with_changes, Tone::warning};
  return {"Buy", with_changes, "", Tone::good};
}

Headline space_headline(const std::optional<Space>& space) {
  if (!space) return {"Space", "Not known", "add data_bytes to the workload's file"};
  return {"Space",
          fmt::format("{} of data, {} of WAL, {} if it grows this fast for {} days, plus 10%",
                      in_gib(space->data_bytes), in_gib(space->wal_bytes),
                      in_gib(space->growth_bytes), kGrowthTime.count())};
}

Headline as_it_is_headline(const Sizing& sizing) {
  if (!sizing.need.caps.iops)
    return {"As it is", "Without the changes, no number of IOPS will do",
            "you would need " + describe(sizing.need)};
  const VolumeCaps& caps = sizing.need.caps;
  const std::string of_operations = largest_part_of(sizing.details.operations);
  const std::string of_bytes = largest_part_of(sizing.details.bytes);
  if (of_operations == of_bytes)
    return {"As it is", "Without the changes: " + describe(caps) + ", mostly for " + of_bytes};
  return {"As it is", fmt::format("Without the changes: {} IOPS ({}) and {} MiB/s ({})",
                                  format_number(*caps.iops), of_operations,
                                  format_number(*caps.bytes_per_second / kMiB), of_bytes)};
}

std::vector<Headline> lines_after_order(const Sizing& sizing) {
  const OrderDetails& details = sizing.best_details();
  std::vector<Headline> lines;
  if (sizing.baseline_is_enough == true)
    lines.push_back(
        {"In a cloud", std::string("The basic 3,000 IOPS and 125 MiB/s of most volumes will do") +
                           (sizing.tuned ? ", with the changes" : "")});
  lines.push_back({"IOPS use", describe(details.operations)});
  lines.push_back({"MiB/s use", describe(details.bytes)});
  lines.push_back(space_headline(sizing.space));
  if (sizing.baseline_is_enough == false)
    lines.push_back({"To need less", as_sentence(sizing.next)});
  lines.push_back({"Or", fmt::format("Two volumes: {} for WAL, {} for data", describe(details.wal),
                                     describe(details.data))});
  for (const OtherWay& way : sizing.other_ways)
    lines.push_back({"Or", "One volume: " + describe(way.caps) + ", with " + way.change});
  if (details.cheaper.iops < sizing.best().iops)
    lines.push_back({"At best", describe(details.cheaper) +
                                    ", if what the workload does not show is in your favour"});
  // It is last, because all the lines above assume the changes.
  if (sizing.tuned) lines.push_back(as_it_is_headline(sizing));
  return lines;
}

// "The shop; PostgreSQL 17; estimated on 2026-03-01 for a sync of 1 ms"
std::string subtitle_of(const Sizing& sizing, const std::string& day) {
  std::vector<std::string> parts;
  if (!sizing.description.empty()) parts.push_back(sizing.description);
  if (sizing.server_major) parts.push_back(fmt::format("PostgreSQL {}", *sizing.server_major));
  parts.push_back(fmt::format("estimated{} for a sync of {}", day.empty() ? "" : " on " + day,
                              format_duration(sizing.need.goal.sync_time)));
  return join(parts, "; ");
}

// Without the changes of settings, which a screen and a page show in different places.
Document order_of(const Sizing& sizing) {
  const VolumeGoal& goal = sizing.need.goal;
  Document document{.title = "Volume for " + sizing.workload,
                    .subtitle = subtitle_of(sizing, sizing.made_on),
                    .findings = sizing.findings,
                    .footer = sizing.tool.described()};
  document.answer = {
      {sizing.untested ? "Meant for" : "Enough for",
       fmt::format("{} peak of {} commits/s, with p99 under {}",
                   goal.headroom == 1 ? "Your" : format_number(goal.headroom) + " times your",
                   format_number(sizing.commits_per_second), format_duration(goal.target_p99))}};
  if (!sizing.best().iops) {
    document.verdict = {"Buy", "Nothing yet", "no number of IOPS will do", Tone::bad};
    document.answer.push_back({"You need", as_sentence(describe(sizing.need))});
    return document;
  }
  document.verdict = order_headline(sizing);
  if (sizing.untested)
    document.answer.insert(document.answer.begin(), {"Because", as_sentence(*sizing.untested)});
  std::ranges::move(lines_after_order(sizing), std::back_inserter(document.answer));
  if (sizing.tuned) document.sections.push_back(advice_section(sizing.tuned->settings));
  document.next.emplace_back("Test the volume before you move: `walprobe run DIR --workload FILE`");
  return document;
}

}  // namespace

Document document_of(const Sizing& sizing) {
  Document document = order_of(sizing);
  if (!sizing.tuned) return document;
  for (const AdvisedSetting& setting : sizing.tuned->settings)
    document.answer.push_back(setting_headline(setting));
  document.next.insert(document.next.begin(), kHowToChange);
  return document;
}

Document illustrated_document_of(const Sizing& sizing) {
  Document document = order_of(sizing);
  if (sizing.tuned) add_settings_to_page(sizing.tuned->settings, document);
  return document;
}

Document summary_of(const Sizing& sizing) {
  Document document = document_of(sizing);
  document.subtitle = subtitle_of(sizing, "");
  document.footer.clear();
  return document;
}

}  // namespace walprobe::formats
