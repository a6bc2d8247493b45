#include "reports/formats/report_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace walprobe::formats {
namespace {

std::string first_of(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : lines.front();
}

Headline method_headline(const Recommendation& advice) {
  if (!advice.wal_sync_method) return {"Method", "none", first_of(advice.reasons), Tone::warning};
  return {"wal_sync_method", name(*advice.wal_sync_method), first_of(advice.reasons)};
}

// Under the recommended method, with the first commit size.
std::string commit_summary(const Report& report) {
  const SyncMethod method = report.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync);
  std::vector<std::string> parts;
  const std::vector<const MethodRow*> rows = deciding_rows(report);
  for (const MethodRow* row : rows) {
    if (row->method != method || row->workload.commit_bytes != rows.front()->workload.commit_bytes)
      continue;
    const unsigned clients = row->workload.clients;
    const char* noun = !parts.empty() ? "" : clients == 1 ? " client" : " clients";
    parts.push_back(fmt::format("{}/s with {}{}", cell(row->commits.per_second), clients, noun));
  }
  return join(parts, ", ");
}

std::string tail_summary(const Report& report) {
  constexpr std::array kWhen{"idle", "during a checkpoint", "under background I/O"};
  std::vector<std::string> parts;
  bool known = false;
  if (const LoadResult* load = if_ok(report.probes.load)) {
    for (const LoadRow& row : load->results) {
      if (!row.outcome.ok()) continue;
      known |= row.latency.p99.has_value();
      parts.push_back(fmt::format("{} {}", row.latency.p99 ? cell(row.latency.p99) : "unknown",
                                  kWhen.at(static_cast<std::size_t>(row.load))));
    }
  }
  return known || parts.empty() ? join(parts, ", ") : "too few samples";
}

Headline enough_headline(const CapacityResult& result) {
  const std::string own = format_number(result.workload.commits_per_second.value_or(0)) + "/s";
  const std::string at_peak =
      "at your peak of " + own +
      (result.latency && result.latency->p99 ? " the p99 was " + cell(result.latency->p99)
                                             : " no p99 could be measured");
  const double room = result.headroom.value_or(0);
  if (room >= 1 && result.workload.grows_in_bursts())
    return {"Enough?", "cannot tell",
            fmt::format("{} times the room, but without the bursts from the tables' growth; {}",
                        format_number(room), at_peak),
            Tone::warning};
  if (room >= 1)
    return {"Enough?", "yes",
            fmt::format("with {}{} times the room; {}", result.at_least ? "at least " : "",
                        format_number(room), at_peak),
            Tone::good};
  if (result.at_least)
    return {"Enough?", "cannot tell", "the search ended below your peak of " + own, Tone::warning};
  return {"Enough?", "no",
          (room > 0 ? fmt::format("it holds {:.0f}% of the load; ", std::floor(100 * room)) : "") +
              at_peak,
          Tone::bad};
}

void add_capacity(const CapacityResult& result, std::vector<Headline>& answer) {
  const CapacityStep* bound = bounding_step(result);
  if (bound == nullptr) return;
  if (!result.workload.is_built_in()) answer.insert(answer.begin(), enough_headline(result));
  const std::string target = format_duration(result.target_p99);
  if (!result.commits_per_second) {
    answer.push_back(
        {"Capacity", "none",
         fmt::format("no rate keeps the p99 within {}: at {}/s it was {}", target,
                     format_number(bound->offered_per_second), cell(bound->latency.p99)),
         Tone::bad});
  } else {
    const std::string interval = result.at_least || !result.ci95
                                     ? ""
                                     : fmt::format("{} to {}; ", format_number((*result.ci95)[0]),
                                                   format_number((*result.ci95)[1]));
    answer.push_back({"Capacity",
                      describe_value(*result.commits_per_second, true,
                                     result.at_least ? Bound::at_least : Bound::exact),
                      interval +
                          (result.workload.is_built_in() ? "commits like pgbench -N's"
                                                         : "commits of your workload") +
                          ", with the p99 within " + target});
  }
  answer.push_back({"Limit", name(result.limited_by), result.explanation});
}

std::vector<Headline> answer_of(const Report& report) {
  const Durability& durability = report.durability;
  std::vector<Headline> answer{method_headline(report.recommendation),
                               {"Durability", name(durability.verdict),
                                first_of(durability.evidence), tone_of(durability.verdict)}};
  if (const auto* capacity = if_ok(report.probes.capacity)) add_capacity(*capacity, answer);
  if (const std::string commits = commit_summary(report); !commits.empty())
    answer.push_back({"Commits", commits});
  if (const std::string tail = tail_summary(report); !tail.empty()) answer.push_back({"p99", tail});
  if (!report.complete)
    answer.push_back({"Run", "incomplete", "it ended early, or a probe failed", Tone::bad});
  return answer;
}

// What the headlines had no room for.
Section reasons_section(const Report& report) {
  Section section{"Why"};
  for (const auto* lines : {&report.recommendation.reasons, &report.durability.evidence}) {
    if (!lines->empty())
      section.notes.insert(section.notes.end(), lines->begin() + 1, lines->end());
  }
  std::set<std::string_view> told;
  for (const Finding& finding : report.findings) told.insert(finding.message);
  std::erase_if(section.notes, [&](const std::string& note) { return told.contains(note); });
  return section;
}

std::string provenance(const Report& report) {
  std::vector<std::string> parts{std::string(trim(report.tool.name + " " + report.tool.version))};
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
               {"value", Align::left},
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
                    .answer = answer_of(report),
                    .findings = report.findings,
                    .footer = provenance(report)};
  if (report.recommendation.basis == Basis::imported)
    document.subtitle = "imported from pg_test_fsync";
  if (const auto& data = report.data_target)
    document.subtitle += "; data in " + data->path + ", " + describe_stack(*data);
  if (report.recommendation.settings.size() > (report.run && report.run->cluster ? 0U : 1U))
    document.sections.push_back(advice_section(report.recommendation.settings));
  for (Section& section : sections_of(report)) document.sections.push_back(std::move(section));
  if (Section why = reasons_section(report); !why.notes.empty())
    document.sections.push_back(std::move(why));
  return document;
}

}  // namespace walprobe::formats
