#include "reports/formats/documents/report_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/formats/documents/report_answer.hpp"

namespace walprobe::formats {
namespace {

// The reasons and evidence that did not fit in the headlines.
Section reasons_section(const Report& report) {
  Section section{"Why"};
  for (const auto* lines : {&report.recommendation.reasons, &report.durability.evidence}) {
    if (!lines->empty())
      section.notes.insert(section.notes.end(), lines->begin() + 1, lines->end());
  }
  if (const auto* capacity = if_ok(report.probes.capacity);
      capacity != nullptr && !capacity->remedy.empty())
    section.notes.push_back(fmt::format("the limit is {}; to raise it, {}",
                                        describe(capacity->limited_by), capacity->remedy));
  std::set<std::string_view> told;
  for (const Finding& finding : report.findings) told.insert(finding.message);
  std::erase_if(section.notes, [&](const std::string& note) { return told.contains(note); });
  return section;
}

Section left_alone_section(const std::vector<LeftAlone>& settings) {
  Table table{{{"setting", Align::left}, {"why", Align::left}}};
  for (const auto& [name, reason] : settings) table.rows.push_back({name, reason});
  return {"Not advised", {table}};
}

std::string provenance(const Report& report) {
  std::vector<std::string> parts{report.tool.described()};
  if (!report.host.name.empty()) parts.push_back("host " + report.host.name);
  if (!report.host.kernel.empty()) parts.push_back("kernel " + report.host.kernel);
  if (const auto& run = report.run) {
    if (!run->started_at.empty()) parts.push_back(run->started_at);
    parts.push_back(fmt::format("{}, {} written", format_duration(run->duration),
                                format_size(run->bytes_written)));
  }
  return join(parts, ", ");
}

}  // namespace

std::string describe_stack(const Target& target) {
  std::vector<std::string> leaves;
  bool write_back = false;
  bool write_through = false;
  for (const Device& device : target.devices) {
    if (!device.leaf) continue;
    leaves.push_back(device.name);
    write_back |= device.write_cache == "write back";
    write_through |= device.write_cache == "write through";
  }
  std::string text = target.filesystem.type;
  if (!leaves.empty()) text += " on " + join(leaves, " and ");
  if (write_back || write_through) text += write_back ? ", write-back cache" : ", write-through";
  return text;
}

Section advice_section(const std::vector<AdvisedSetting>& settings) {
  Table table{{{"setting", Align::left},
               {"current", Align::left},
               {"advised", Align::left},
               {"needs", Align::left},
               {"why", Align::left}}};
  for (const AdvisedSetting& setting : settings) {
    table.rows.push_back({setting.name, setting.current.value_or("-"), setting.value,
                          setting.needs ? name(*setting.needs) : "-", setting.reason});
  }
  drop_empty_columns(table);
  return {"Advised settings", {table}};
}

Document document_of(const Report& report) {
  Document document{.title = report.target.path,
                    .subtitle = describe_stack(report.target),
                    .answer = full_answer_of(report),
                    .findings = report.findings,
                    .footer = provenance(report),
                    .next = next_steps(report)};
  // The lines are too unlike to share a column for their notes.
  for (Headline& line : document.answer) line = {line.label, line.sentence(), "", line.tone};
  if (const Recommendation& advice = report.recommendation; advice.wal_sync_method)
    document.answer.push_back(
        setting_headline({"wal_sync_method", name(*advice.wal_sync_method),
                          advice.reasons.empty() ? "" : advice.reasons.front()}));
  if (report.recommendation.basis == Basis::imported)
    document.subtitle = report.probes.fio ? "imported from fio" : "imported from pg_test_fsync";
  if (const auto& data = report.data_target)
    document.subtitle += "; data in " + data->path + ", " + describe_stack(*data);
  if (const auto major = report.recommendation.server_major)
    document.subtitle += fmt::format(", for PostgreSQL {}", *major);
  if (const auto& added = report.recommendation.with_version) document.next.push_back(*added);
  const bool has_line =
      report.recommendation.wal_sync_method && !(report.run && report.run->cluster);
  if (report.recommendation.settings.size() > (has_line ? 1U : 0U))
    document.sections.push_back(advice_section(report.recommendation.settings));
  if (!report.recommendation.not_advised.empty())
    document.sections.push_back(left_alone_section(report.recommendation.not_advised));
  for (Section& section : sections_of(report)) document.sections.push_back(std::move(section));
  if (Section why = reasons_section(report); !why.notes.empty() && !report.probes.watch)
    document.sections.push_back(std::move(why));
  return document;
}

Document summary_of(const Report& report) {
  Document document = document_of(report);
  document.answer = answer_of(report);
  // The first line and the next step give the first obstacle, and the others often go with it.
  if (first_obstacle(report) != nullptr)
    std::erase_if(document.findings, [&](const Finding& finding) {
      return finding.code == "cannot_hold_a_cluster" || finding.severity != Severity::critical;
    });
  // If etcd's limit was missed, the check's own line says so.
  const auto met_etcds = [](const LimitResult& limit) {
    return limit.name == "max_sync_p99" && limit.allowed_value == kEtcdSyncP99.count() &&
           limit.passed();
  };
  if (const auto etcd = etcd_headline(report);
      etcd && report.run && report.check && std::ranges::any_of(report.check->limits, met_etcds))
    document.answer.push_back(*etcd);
  std::ranges::move(setting_headlines(report.recommendation.settings),
                    std::back_inserter(document.answer));
  document.footer = report.run ? fmt::format("{}, {} written. For every table, add -v.",
                                             format_duration(report.run->duration),
                                             format_size(report.run->bytes_written))
                               : "For every table, use --format text.";
  return document;
}

}  // namespace walprobe::formats
