#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {
namespace {

std::vector<CapacityStep> by_rate(std::vector<CapacityStep> steps) {
  std::ranges::sort(steps, {}, &CapacityStep::offered_per_second);
  return steps;
}

std::string describe_ceiling(const char* disk, const DiskUse& ceiling) {
  std::vector<std::string> parts;
  if (ceiling.operations) parts.push_back(format_number(*ceiling.operations) + " small writes");
  if (ceiling.bytes) parts.push_back(format_size(static_cast<std::uint64_t>(*ceiling.bytes)));
  return parts.empty()
             ? ""
             : fmt::format("At full speed, {} handled {} a second.", disk, join(parts, " or "));
}

}  // namespace

Section section_of(const CapacityResult& result, const Report& /*report*/) {
  Section section{
      fmt::format("capacity: commits at random moments through a checkpoint ({}, {} clients)",
                  name(result.method), result.workload.clients)};
  Table table{{{"offered/s"}, {"done/s"}, {"p50"}, {"p99"}, {"max"}, {"time"}, {"", Align::left}}};
  for (const CapacityStep& step : by_rate(result.steps)) {
    table.rows.push_back({cell(step.offered_per_second), cell(step.achieved_per_second),
                          cell(step.latency.p50), cell(step.latency.p99), cell(step.latency.max),
                          step.duration ? format_duration(*step.duration) : "-",
                          step.met                  ? "met"
                          : !step.reads_in_time     ? "missed; the reads fell behind"
                          : step.checkpoint_in_time ? "missed"
                                                    : "missed; the checkpoint was late"});
  }
  section.tables.push_back(std::move(table));
  section.notes = {
      describe_ceiling(result.data_ceiling ? "the WAL's disk" : "the disk", result.wal_ceiling),
      describe_ceiling("the data disk", result.data_ceiling.value_or(DiskUse{}))};
  if (result.limiting_disk)
    section.notes.emplace_back(result.limiting_disk == WhichDisk::wal
                                   ? "The WAL's disk reached its limit."
                                   : "The data disk reached its limit.");

  if (const DatabaseModel& model = result.workload; model.played_page_writes_per_second)
    section.notes.push_back(fmt::format(
        "At your peak the test database writes {} pages a second; your server wrote {}.",
        format_number(*model.played_page_writes_per_second),
        format_number(model.page_writes_per_second)));
  std::erase(section.notes, "");
  add_sweep_table(result.sweeps, section);
  return section;
}

}  // namespace walprobe::formats
