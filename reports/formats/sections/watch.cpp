#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {
namespace {

constexpr std::size_t kMostStallRows = 20;

Table stall_table(std::vector<WatchedStall> stalls) {
  std::ranges::sort(stalls, std::greater{}, &WatchedStall::duration);
  stalls.resize(std::min(stalls.size(), kMostStallRows));
  std::ranges::sort(stalls, {}, &WatchedStall::at);
  Table table{
      {{"began", Align::left}, {"lasted"}, {"cause", Align::left}, {"evidence", Align::left}}};
  for (const WatchedStall& stall : stalls)
    table.rows.push_back(
        {stall.started_at, cell(stall.duration), name(stall.cause), stall.explanation});
  return table;
}

std::string describe_device(const DeviceFigures& device) {
  std::string text = fmt::format(
      "The device averaged {} IOPS and {}/s, and was busy {:.0f}% of the time, with a mean queue "
      "depth of {}.",
      format_number(device.traffic.operations_per_second),
      format_size(static_cast<std::uint64_t>(device.traffic.bytes_per_second)),
      100 * device.traffic.busy_share, fmt::format("{:.2f}", device.queue));
  if (device.write_time)
    text += " On average a write took " + cell(device.write_time) +
            (device.flush_time ? ", and a flush " + cell(device.flush_time) : "") + ".";
  if (device.pressure)
    text += fmt::format(
        " I/O pressure: some task on this host was waiting for a disk {:.0f}% of the time.",
        100 * *device.pressure);
  return text;
}

}  // namespace

Section section_of(const WatchResult& result, const Report& /*report*/) {
  Section section{result.passive ? "watch: the device's own counters"
                                 : "watch: a tiny commit every " + cell(result.interval)};
  section.tables.push_back(stall_table(result.stalls));
  if (result.stall_count() > section.tables.front().rows.size())
    section.notes.push_back(
        fmt::format("These are the longest of {} stalls.", result.stall_count()));
  if (const Latency& latency = result.latency; latency.p50)
    section.notes.push_back(fmt::format("Commits: p50 {}, p90 {}, p99 {}, p99.9 {}.",
                                        cell(latency.p50), cell(latency.p90), cell(latency.p99),
                                        cell(latency.p999)));
  if (result.device) section.notes.push_back(describe_device(*result.device));
  if (result.interval)
    section.notes.push_back("A stall may have begun up to " + cell(result.interval) +
                            " before a commit ran into it, and shorter stalls may be missed.");
  return section;
}

}  // namespace walprobe::formats
