#include "reports/formats/documents/report_answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace walprobe::formats {
namespace {

std::string first_of(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : lines.front();
}

// Null unless it has a step to show.
const CapacityResult* searched_capacity(const Report& report) {
  const CapacityResult* result = if_ok(report.probes.capacity);
  return result != nullptr && !result->steps.empty() ? result : nullptr;
}

Headline enough_headline(const CapacityResult& result) {
  const double own_rate = result.workload.commits_per_second.value_or(0);
  const std::string peak = "your peak of " + format_number(own_rate) + " commits/s";
  const std::string needed = result.required_headroom > 1
                                 ? ", and you asked for " + format_number(*result.required_headroom)
                                 : "";
  const double headroom = result.headroom.value_or(0);
  const char* least = result.at_least ? "at least " : "";
  const std::string holds =
      headroom >= 1
          ? fmt::format("{}{} times {}", least, format_number(headroom), peak)
          : fmt::format("it handles {}{:.0f}% of {}", least, std::floor(100 * headroom), peak);
  const std::string target = result.changes.empty()
                                 ? ", with p99 under " + format_duration(result.target_p99)
                                 : ", with the changes below";
  if (result.why_unproven)
    return {"Enough?", "Cannot tell",
            (headroom > 0 ? holds + ", but " : "") + result.why_unproven->why, Tone::warning};
  if (result.no_room) return {"Enough?", "No", *result.no_room, Tone::bad};
  const std::string narrowly = result.enough_is_close ? ", narrowly" : "";
  if (result.enough == Enough::yes)
    return {"Enough?",
            "Yes" + narrowly + (result.enough_needs_changes ? ", with the changes below" : ""),
            result.enough_needs_changes ? holds : holds + target,
            result.enough_is_close ? Tone::warning : Tone::good};
  return {"Enough?", "No" + narrowly,
          (headroom > 0 ? holds : "it cannot handle " + peak) +
              (needed.empty() || headroom <= 0 ? target : needed),
          Tone::bad};
}

Headline unchanged_headline(const CapacityResult& result) {
  const double own_rate = result.workload.commits_per_second.value_or(1);
  const auto times_peak = [&](double rate) {
    return rate == own_rate ? "your peak"
           : rate > own_rate
               ? format_number(rate / own_rate) + " times your peak"
               : fmt::format("{:.0f}% of your peak", std::floor(100 * rate / own_rate));
  };
  const auto& step = result.unchanged;
  if (!step)
    return {"As it is", fmt::format("Without the changes it handles {} (estimated)",
                                    times_peak(*result.unchanged_per_second))};
  return {"As it is",
          fmt::format("Without the changes it {} {}", step->met ? "handles" : "is too slow for",
                      times_peak(step->offered_per_second)),
          "the p99 was " + cell(step->latency.p99 ? step->latency.p99 : step->latency.max)};
}

Headline works_headline(const Report& report) {
  if (holds_a_cluster(report) == true)
    return {"Works?", "Yes", "a cluster can be made and run here", Tone::good};
  const FilesystemCheck* obstacle = first_obstacle(report);
  return {"Works?", "No", obstacle != nullptr ? obstacle->detail : "", Tone::bad};
}

// Of the doubts that leave the lower rates proven, a slowdown has words of its own.
bool is_unsteady(const CapacityResult& result) {
  return result.doubt && result.doubt->above_per_second > 0 && !result.slowed;
}

Headline capacity_headline(const CapacityResult& result) {
  const CapacityStep& bound = *bounding_step(result);
  const std::string target = format_duration(result.target_p99);
  if (!result.commits_per_second && was_starved(result, bound))
    return {"Capacity", "Not found", "the host was too busy to time the disk", Tone::warning};
  if (result.out_of_time)
    return {"Capacity", "Not found",
            fmt::format("time ran out; it is under {} commits/s. Raise --time",
                        format_number(bound.offered_per_second)),
            Tone::warning};
  if (!result.commits_per_second)
    return {"Capacity", "None",
            fmt::format("no rate keeps the p99 under {}; at {} commits/s it was {}", target,
                        format_number(bound.offered_per_second), cell(bound.latency.p99)),
            Tone::bad};
  if (result.slowed)
    return {"Capacity",
            fmt::format("At most {} commits/s once the disk has slowed; {} before that",
                        format_number(*result.commits_per_second),
                        format_number(result.slowed->before_per_second)),
            "", Tone::warning};
  if (is_unsteady(result))
    return {"Capacity", "Unproven above " + format_number(result.doubt->above_per_second) + "/s",
            result.doubt->why, Tone::warning};
  const std::string interval = result.at_least || !result.ci95
                                   ? ""
                                   : fmt::format(" ({} to {})", format_number((*result.ci95)[0]),
                                                 format_number((*result.ci95)[1]));
  return {
      "Capacity",
      fmt::format("{}{} commits/s{} of {}, with p99 under {}", result.at_least ? "At least " : "",
                  format_number(*result.commits_per_second), interval,
                  result.workload.is_built_in() ? "a pgbench-like load" : "your workload", target)};
}

Headline crash_headline(const RecoveryResult& result) {
  const auto [low, high] = result.range_seconds.value_or(Interval{});
  return {"Crash", fmt::format("About {} to restart ({} to {}); the longest part is {}",
                               describe_roughly(*result.time), describe_roughly(Seconds(low)),
                               describe_roughly(Seconds(high)), longest_phase(result.phases))};
}

Headline reads_headline(const ReadsResult& result) {
  std::string text = cell(result.latency.mean) + " each";
  if (result.cache == ReadCache::answered)
    return {"Reads", text + ", but from a cache", "", Tone::warning};
  if (result.cache == ReadCache::possible) return {"Reads", text + ", perhaps from a cache"};
  if (const DepthRow* best = result.at_depth(result.best_depth))
    text +=
        fmt::format("; {} a second with {} at a time", cell(best->reads.per_second), best->depth);
  return {"Reads", text};
}

Headline limit_headline(const CapacityResult& result) {
  const bool is_shared_out =
      result.limited_by == LimitedBy::iops || result.limited_by == LimitedBy::bandwidth;
  return {"Limit", as_sentence(result.explanation),
          is_shared_out && result.split ? describe(*result.split) : ""};
}

Headline safety_headline(const Durability& durability) {
  constexpr std::array kWords{"No, unsafe", "Suspect", "Unverified", "Probably"};
  return {"Safe?", kWords.at(static_cast<std::size_t>(durability.verdict)),
          first_of(durability.evidence), tone_of(durability.verdict)};
}

// Under the recommended method, with the first commit size.
void add_commit_rates(const Report& report, std::vector<Headline>& answer) {
  const SyncMethod method = report.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync);
  std::vector<std::string> parts;
  const std::vector<const MethodRow*> rows = deciding_rows(report);
  for (const MethodRow* row : rows) {
    if (row->method != method || row->workload.commit_bytes != rows.front()->workload.commit_bytes)
      continue;
    const unsigned clients = row->workload.clients;
    const char* noun = !parts.empty() ? "" : clients == 1 ? " client" : " clients";
    parts.push_back(
        fmt::format("{}/s with {}{}", cell(row->commits.per_second), format_number(clients), noun));
  }
  if (!parts.empty())
    answer.push_back({"Commits", join(parts, ", ") + ", at full speed with no checkpoint"});
}

void add_tails(const Report& report, std::vector<Headline>& answer) {
  const LoadResult* load = if_ok(report.probes.load);
  if (load == nullptr) return;
  const std::array phrases{shared_disk(report, "load") ? "with the disk in use" : "idle",
                           "in a checkpoint", "beside other I/O"};
  std::vector<std::string> parts;
  double rate = 0;
  for (const LoadRow& row : load->results) {
    if (!row.outcome.ok() || !row.latency.p99) continue;
    rate = row.offered_per_second;
    parts.push_back(cell(row.latency.p99) + " " + phrases.at(static_cast<std::size_t>(row.load)));
  }
  answer.push_back({"p99", parts.empty() ? "Too few samples; raise --time"
                                         : fmt::format("{}, at {} commits/s", join(parts, ", "),
                                                       format_number(rate))});
}

// With `in_full`, also the figures that a better one stands in for.
std::vector<Headline> lines_of(const Report& report, bool in_full) {
  const Verdict verdict = report.durability.verdict;
  if (holds_a_cluster(report) == false) return {works_headline(report)};
  // The speed of a disk that does not sync means nothing.
  const bool with_speed = in_full || verdict != Verdict::unsafe;
  const CapacityResult* capacity = with_speed ? searched_capacity(report) : nullptr;
  std::vector<Headline> answer;
  if (verdict < Verdict::unverified) answer.push_back(safety_headline(report.durability));
  if (!report.complete)
    answer.push_back({"Run", "Incomplete", "it ended early, or a probe failed", Tone::bad});
  if (holds_a_cluster(report) && verdict != Verdict::unsafe && report.complete)
    answer.push_back(works_headline(report));
  if (capacity != nullptr) {
    const bool own_workload = !capacity->workload.is_built_in();
    if (own_workload) answer.push_back(enough_headline(*capacity));
    if (capacity->unchanged || capacity->unchanged_per_second)
      answer.push_back(unchanged_headline(*capacity));
    if (!own_workload || in_full) answer.push_back(capacity_headline(*capacity));
    answer.push_back(limit_headline(*capacity));
  }
  if (with_speed && (capacity == nullptr || in_full)) {
    add_commit_rates(report, answer);
    add_tails(report, answer);
  }
  const auto& range = report.sync_range;
  const bool imported = report.recommendation.basis == Basis::imported;
  if (verdict >= Verdict::unverified && !imported)
    answer.push_back(safety_headline(report.durability));
  if (range)
    answer.push_back({"Sync", cell(range->sync_time) + ", " + range->summary, "",
                      range->usual_for_device == false ? Tone::warning : Tone::plain});
  if (const auto* reads = if_ok(report.probes.reads); with_speed && reads != nullptr)
    answer.push_back(reads_headline(*reads));
  if (const auto* recovery = if_ok(report.probes.recovery);
      with_speed && recovery != nullptr && recovery->time)
    answer.push_back(crash_headline(*recovery));
  if (range && (imported || (in_full && range->p99))) answer.push_back(*etcd_headline(report));
  if (verdict >= Verdict::unverified && imported)
    answer.push_back(safety_headline(report.durability));
  if (with_speed && !report.recommendation.wal_sync_method)
    answer.push_back({"Method", "None", first_of(report.recommendation.reasons)});
  return answer;
}

}  // namespace

std::vector<Headline> answer_of(const Report& report) { return lines_of(report, false); }
std::vector<Headline> full_answer_of(const Report& report) { return lines_of(report, true); }

std::optional<Headline> etcd_headline(const Report& report) {
  const auto& range = report.sync_range;
  if (!range) return std::nullopt;
  if (!range->meets_etcd)
    return Headline{"etcd", "Cannot tell",
                    "its rule is about the p99, which this result does not give"};
  const bool meets = *range->meets_etcd;
  return Headline{"etcd", meets ? "Yes" : "No",
                  fmt::format("the p99 of a sync is {}, {} etcd's limit of {}", cell(range->p99),
                              meets ? "within" : "over", format_duration(kEtcdSyncP99)),
                  meets ? Tone::good : Tone::warning};
}

std::string question_of(const Headline& line) {
  for (const auto& [label, question] :
       {std::pair{"Works?", "Can PostgreSQL run on this volume?"},
        {"Enough?", "Is this disk fast enough for your database?"},
        {"Capacity", "How much can this disk take?"},
        {"Safe?", "Will commits on this disk survive a power cut?"},
        {"Commits", "How fast can this disk commit?"},
        {"p99", "How long do the slowest 1% of commits wait?"},
        {"Sync", "How long does this disk take to store a commit?"},
        {"Reads", "How long does this disk take to read a page?"},
        {"Crash", "How long would a crash keep the database down?"}}) {
    if (line.label == label) return question;
  }
  return line.label;
}

std::vector<std::string> next_steps(const Report& report) {
  if (const FilesystemCheck* obstacle = first_obstacle(report))
    return {as_sentence(obstacle->cure)};
  const CapacityResult* capacity = searched_capacity(report);
  if (capacity == nullptr || report.durability.verdict == Verdict::unsafe) return {};
  if (capacity->why_unproven) return {"To prove it, " + capacity->why_unproven->proof};
  if (capacity->no_room) return {"Use a larger volume"};
  if (capacity->enough_needs_changes) return {kHowToChange};
  if (capacity->enough == Enough::yes) return {};
  if (capacity->workload.is_built_in() && is_unsteady(*capacity))
    return {"To prove more, " + capacity->doubt->proof};
  if (capacity->workload.is_built_in() && capacity->commits_per_second && !capacity->slowed)
    return {"To test with your own load: `walprobe capture`, then `run --workload FILE`"};
  if (capacity->remedy.empty()) return {};
  return {as_sentence(capacity->remedy)};
}

Headline setting_headline(const AdvisedSetting& setting) {
  const std::string now = setting.current == setting.value ? "keep it: "
                          : setting.current                ? "now " + *setting.current + "; "
                                                           : "";
  // The method's reason says already whether to keep it.
  const bool said = setting.name == "wal_sync_method" && setting.current == setting.value;
  return {setting.name, setting.value, (said ? "" : now) + setting.brief.value_or(setting.reason)};
}

std::vector<Headline> setting_headlines(const std::vector<AdvisedSetting>& settings) {
  std::vector<Headline> lines;
  std::optional<Headline> kept;
  for (const AdvisedSetting& setting : settings) {
    if (!setting.kept) {
      lines.push_back(setting_headline(setting));
    } else if (kept) {
      kept->value += fmt::format(", {} = {}", setting.name, setting.value);
      kept->note = "keep these";
    } else {
      kept = {setting.name, setting.value, "keep it: " + setting.reason};
    }
  }
  if (kept) lines.push_back(*kept);
  return lines;
}

}  // namespace walprobe::formats
