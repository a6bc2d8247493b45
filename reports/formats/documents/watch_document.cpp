#include "reports/formats/documents/result_documents.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/drawing/charts.hpp"
#include "reports/formats/exports/exports.hpp"

namespace walprobe::formats {
namespace {

std::string words_for(StallCause cause) {
  // In the order of `StallCause`.
  constexpr auto kWords = names("other I/O", "a cgroup's I/O limit", "a lack of CPU",
                                "a pause of walprobe", "the device itself", "an unknown cause");
  return std::string(kWords.at(static_cast<std::size_t>(cause)));
}

void add_busiest(std::vector<ProcessIo> processes, std::vector<Headline>& answer) {
  if (processes.empty() || std::ranges::count(answer, "Busiest", &Headline::label) > 0) return;
  processes.resize(std::min<std::size_t>(processes.size(), 2));
  answer.push_back({"Busiest", describe(processes)});
}

void add_stalls(const WatchResult& watch, std::vector<Headline>& answer) {
  // The verdict then has the count.
  const bool counted = watch.health == DiskHealth::stalls && watch.totals.size() == 1;
  for (const StallTotal& total : watch.totals) {
    const WatchedStall* longest = watch.longest_stall(total.cause);
    const std::string when =
        longest == nullptr ? "" : cell(longest->duration) + " at " + longest->started_at;
    answer.push_back(
        counted && longest != nullptr
            ? Headline{"Longest", fmt::format("{}, due to {}", when, words_for(total.cause))}
            : Headline{counts_against_disk(total.cause) ? "Stalls" : "Not the disk",
                       fmt::format("{} due to {}{}{}", total.count, words_for(total.cause),
                                   when.empty() ? "" : ", the longest ", when)});
    if (longest == nullptr) continue;
    // The rest of it names the processes, which have a line of their own.
    const std::string& why = longest->explanation;
    answer.push_back({"Why", as_sentence(why.substr(0, why.find("; ")))});
    if (total.cause == StallCause::other_io && why.find("; ") != std::string::npos)
      add_busiest(longest->evidence.processes, answer);
  }
}

void add_device(const WatchResult& watch, std::vector<Headline>& answer) {
  const DeviceFigures& device = *watch.device;
  if (device.reads) answer.push_back({"Reads", describe(*device.reads)});
  if (device.writes) answer.push_back({"Writes", describe(*device.writes)});
  if (device.discards_per_second > 0)
    answer.push_back({"Discards", cell(device.discards_per_second) + " a second"});
  if (watch.health == DiskHealth::slow && device.strained) add_busiest(device.processes, answer);
}

}  // namespace

std::string describe(const Requests& requests) {
  if (!requests.time) return "None";
  return fmt::format(
      "{} a second, {} each, {}/s", format_number(requests.per_second), cell(requests.time),
      format_size(static_cast<std::uint64_t>(std::max(requests.bytes_per_second, 0.0))));
}

void answer_watch(const Report& report, Document& document) {
  constexpr std::array kTones{Tone::good, Tone::bad, Tone::bad, Tone::warning};
  const WatchResult& watch = *report.probes.watch;
  document.verdict = {
      "Disk healthy?", watch.answer, "",
      kTones.at(static_cast<std::size_t>(watch.health.value_or(DiskHealth::unknown)))};
  std::vector<Headline>& answer = document.answer = {};
  add_stalls(watch, answer);
  if (const Latency& latency = watch.latency; latency.p50)
    answer.push_back({"Commits", "Median " + cell(latency.p50) +
                                     (latency.p99 ? ", p99 " + cell(latency.p99) : "")});
  if (watch.device) add_device(watch, answer);
  if (!report.complete)
    answer.push_back(
        {"Watch", "Incomplete: the watch was still running, or was killed", "", Tone::bad});

  // These findings are the answer, so only their cures remain to be told.
  std::erase_if(document.findings, [&](const Finding& finding) {
    if (finding.code != "slow_disk" && finding.code != "commit_stall" && finding.code != "paused")
      return false;
    for (const std::string_view part : split(finding.hint, ';')) {
      const std::string step = as_sentence(std::string(trim(part)));
      if (std::ranges::count(document.next, step) == 0) document.next.push_back(step);
    }
    return true;
  });
  if (!report.run) return;
  const Axis clock = clock_axis(
      "time (UTC)", Seconds(unix_time(report.run->started_at).value_or(0)), report.run->duration);
  document.proof =
      watch_chart(watch, clock) +
      (watch.device ? device_chart("What the disk did, for all programs", *watch.device, clock)
                    : "");
}

}  // namespace walprobe::formats
