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
      const bool only_others = row.load == Load::idle && shared_disk(report, "load");
      parts.push_back(fmt::format(
          "{} {}", row.latency.p99 ? cell(row.latency.p99) : "unknown",
          only_others ? "beside others' I/O" : kWhen.at(static_cast<std::size_t>(row.load))));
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
    const std::string interval =
        result.at_least || !result.ci95
            ? ""
            : fmt::format("; it may be from {} to {}", format_number((*result.ci95)[0]),
                          format_number((*result.ci95)[1]));
    answer.push_back({"Capacity",
                      describe_value(*result.commits_per_second, true,
                                     result.at_least ? Bound::at_least : Bound::exact),
                      fmt::format("{}, with the p99 within {}{}",
                                  result.workload.is_built_in() ? "commits like pgbench -N's"
                                                                : "commits of your workload",
                                  target, interval)});
  }
  answer.push_back({"Limit", name(result.limited_by), result.explanation});
}

Headline stalls_headline(const WatchResult& watch, Seconds time) {
  const std::string over =
      fmt::format("over {} in {}", format_duration(watch.threshold), format_duration(time));
  if (watch.passive && !watch.longest_wait)
    return {"Stalls", "cannot tell", "nothing wrote to the device in " + format_duration(time),
            Tone::warning};
  if (watch.stalls.empty())
    return {"Stalls", "none", over, watch.blocked ? Tone::plain : Tone::good};
  const WatchedStall& longest =
      *std::ranges::max_element(watch.stalls, {}, &WatchedStall::duration);
  return {"Stalls", std::to_string(watch.stall_count()),
          fmt::format("{}{}; the longest was {}, at {}", over,
                      watch.period ? ", every " + format_duration(*watch.period) : "",
                      cell(longest.duration), longest.started_at),
          Tone::bad};
}

std::vector<Headline> watch_answer(const WatchResult& watch, const Report& report) {
  std::vector<Headline> answer{stalls_headline(watch, report.run ? report.run->duration : 0s)};
  if (watch.blocked)
    answer.push_back({"Blocked", cell(watch.blocked), "and that wait has not ended", Tone::bad});
  const WatchedStall* example = nullptr;
  for (const WatchedStall& stall : watch.stalls) {
    if (!watch.totals.empty() && stall.cause == watch.totals.front().cause &&
        (example == nullptr || stall.duration > example->duration))
      example = &stall;
  }
  if (example != nullptr)
    answer.push_back({watch.totals.size() > 1 ? "Main cause" : "Cause", name(example->cause),
                      example->explanation});
  std::vector<std::string> parts;
  const Latency& latency = watch.latency;
  for (const auto& [label, time] : {std::pair{"p50 ", latency.p50},
                                    {"p90 ", latency.p90},
                                    {"p99 ", latency.p99},
                                    {"p99.9 ", latency.p999},
                                    {"max ", latency.max}}) {
    if (time) parts.push_back(label + cell(time));
  }
  if (!parts.empty()) answer.push_back({"Commits", join(parts, ", ")});
  if (!report.complete)
    answer.push_back({"Watch", "incomplete", "it had not reached its end", Tone::bad});
  return answer;
}

std::vector<Headline> answer_of(const Report& report) {
  if (const auto* watch = if_ok(report.probes.watch)) return watch_answer(*watch, report);
  const Durability& durability = report.durability;
  std::vector<Headline> answer{method_headline(report.recommendation),
                               {"Durability", name(durability.verdict),
                                first_of(durability.evidence), tone_of(durability.verdict)}};
  if (const auto* capacity = if_ok(report.probes.capacity)) add_capacity(*capacity, answer);
  if (const std::string commits = commit_summary(report); !commits.empty())
    answer.push_back({"Commits", commits});
  if (const std::string tail = tail_summary(report); !tail.empty()) answer.push_back({"p99", tail});
  if (const auto& range = report.sync_range)
    answer.push_back({"Normal?", "a synced write takes " + cell(range->sync_time), range->summary,
                      range->usual_for_device == false ? Tone::warning : Tone::plain});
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
    document.subtitle = report.probes.fio ? "imported from fio" : "imported from pg_test_fsync";
  if (const auto& data = report.data_target)
    document.subtitle += "; data in " + data->path + ", " + describe_stack(*data);
  if (report.recommendation.settings.size() > (report.run && report.run->cluster ? 0U : 1U))
    document.sections.push_back(advice_section(report.recommendation.settings));
  for (Section& section : sections_of(report)) document.sections.push_back(std::move(section));
  if (Section why = reasons_section(report); !why.notes.empty() && !report.probes.watch)
    document.sections.push_back(std::move(why));
  return document;
}

}  // namespace walprobe::formats
