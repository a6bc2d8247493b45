// What the HTML report adds for a reader who has not seen the machine, such as a vendor.
#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/documents/report_answer.hpp"
#include "reports/formats/documents/report_document.hpp"
#include "reports/formats/documents/result_documents.hpp"
#include "reports/formats/drawing/charts.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::formats {
namespace {

Section stack_section(const std::string& title, const Target& target) {
  Section section{title};
  for (const Filesystem* filesystem : target.filesystems()) {
    if (filesystem->type.empty()) continue;
    section.notes.push_back(fmt::format(
        "{}{}{}", filesystem->type,
        filesystem->mount_point ? " at " + *filesystem->mount_point : "",
        filesystem->options.empty() ? "" : ", mounted " + join(filesystem->options, ", ")));
  }
  Table table;
  for (const char* heading : {"device", "kind", "built on", "model", "firmware", "size",
                              "cache mode", "drive's own cache", "FUA"}) {
    table.columns.push_back({heading, Align::left});
  }
  for (const Device& device : target.devices) {
    table.rows.push_back(
        {device.name, device.kind,
         device.members.empty() ? device.backing_file.value_or("-") : join(device.members, ", "),
         device.model.value_or("-"), device.firmware.value_or("-"),
         device.size_bytes ? format_size(*device.size_bytes) : "-",
         device.write_cache.value_or("-"),
         !device.drive_cache           ? "-"
         : device.drive_cache->enabled ? "on"
                                       : "off",
         !device.fua   ? "-"
         : *device.fua ? "yes"
                       : "no"});
  }
  drop_empty_columns(table);
  section.tables.push_back(std::move(table));
  if (target.hypervisor)
    section.notes.push_back(target.hypervisor == "unnamed"
                                ? "This is a virtual machine."
                                : "This is a virtual machine: " + *target.hypervisor + ".");
  if (target.hidden_because)
    section.notes.push_back("walprobe cannot see the rest of the stack: " + *target.hidden_because +
                            ".");
  return section;
}

Section method_of_run(const RunRecord& run) {
  std::vector<std::string> changed;
  for (const std::string_view setting : tested_setting_names()) {
    const std::string value = show_setting(run.settings, setting);
    if (value != show_setting({}, setting))
      changed.push_back(fmt::format("{} = {}", setting, value));
  }
  return {"How this was measured",
          {},
          {"walprobe times the system calls that PostgreSQL makes. Methods take turns in short "
           "shuffled rounds. The thin lines on the bars and "
           "± are 95% intervals, and the blue bar is the recommended method. Latency at a fixed "
           "rate is measured from when each commit was due, so it includes queueing. Timing cannot "
           "tell a protected cache from one that loses data: only a power cut can.",
           fmt::format("Probes: {}. Time allowed: {}. Seed: {}. Settings: {}.",
                       join(run.options.probes, ", "), format_duration(run.options.time), run.seed,
                       changed.empty() ? "the server's defaults" : join(changed, ", "))}};
}

// Where the present value is not known, it is taken to be the default.
bool is_change(const AdvisedSetting& setting) {
  if (setting.kept) return false;
  if (setting.current) return setting.current != setting.value;
  const SettingRow* row = find_setting(setting.name);
  return row == nullptr || !row->is_settable() || show_setting({}, setting.name) != setting.value;
}

}  // namespace

void add_settings_to_page(const std::vector<AdvisedSetting>& settings, Document& document) {
  std::vector<std::string> changes;
  for (const AdvisedSetting& setting : settings) {
    const Headline line = setting_headline(setting);
    if (is_change(setting)) {
      changes.push_back(fmt::format("Set `{} = {}` ({})", line.label, line.value, line.note));
    } else {
      document.answer.push_back(line);
    }
  }
  document.next.insert(document.next.begin(), changes.begin(), changes.end());
}

Document illustrated_document_of(const Report& report) {
  Document document = document_of(report);
  auto& sections = document.sections;

  // `document_of` leaves out a table of only one setting, so add it here.
  if (report.recommendation.settings.size() == 1 && report.recommendation.wal_sync_method &&
      !(report.run && report.run->cluster))
    sections.push_back(advice_section(report.recommendation.settings));
  if (report.recommendation.basis != Basis::imported)
    sections.push_back(stack_section("Device stack, from the top down", report.target));
  if (report.data_target)
    sections.push_back(stack_section("Device stack of the data directory", *report.data_target));
  if (report.run && !report.probes.watch) sections.push_back(method_of_run(*report.run));
  if (!report.host.name.empty()) document.title = report.host.name + ": " + document.title;
  document.answer = answer_of(report);
  if (!report.probes.watch) add_settings_to_page(report.recommendation.settings, document);
  return document;
}

void lead_with_verdict(const Report& report, Document& document) {
  auto& answer = document.answer;
  auto lead = std::ranges::find(answer, Tone::bad, &Headline::tone);
  const auto critical = std::ranges::find(report.findings, Severity::critical, &Finding::severity);
  if (lead == answer.end() && critical != report.findings.end()) {
    document.verdict = {"Is this disk fit for PostgreSQL?", "Not until this is fixed",
                        critical->message, Tone::bad};
  } else {
    // That a server can run here is the least of the good news.
    if (lead == answer.end())
      lead = answer.begin() + (answer.size() > 1 && answer.front().label == "Works?" ? 1 : 0);
    document.verdict = {question_of(*lead), lead->value, lead->note, lead->tone};
    answer.erase(lead);
  }
  if (const auto* capacity = if_ok(report.probes.capacity);
      capacity != nullptr && report.durability.verdict != Verdict::unsafe)
    document.proof = capacity_chart(*capacity);
}

void add_check_verdict(const Check& check, Document& document) {
  document.second_verdict = verdict_of(check);
  // A page must not open with good news about a disk that was refused.
  if (!check.passed && document.verdict->tone != Tone::bad)
    std::swap(document.verdict, document.second_verdict);
}

}  // namespace walprobe::formats
