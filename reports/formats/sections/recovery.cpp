#include <fmt/format.h>

#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {

Section section_of(const RecoveryResult& result, const Report& /*report*/) {
  const RestartWork& work = result.work;
  const RestartSpeeds& speeds = result.speeds;
  const auto size = [](double bytes) {
    return format_size(static_cast<std::uint64_t>(std::clamp(bytes, 0.0, 1e18)));
  };
  const Table table{
      {{"phase", Align::left},
       {"time"},
       {"work", Align::left},
       {"measured speed, per second", Align::left}},
      {{"sync the files", describe_roughly(result.phases.sync_files),
        format_number(work.files) + " files",
        format_number(speeds.file_syncs_per_second) + " files"},
       {"redo", describe_roughly(result.phases.redo), size(work.wal_bytes) + " of WAL",
        size(speeds.wal_bytes_per_second) + " read"},
       {"checkpoint", describe_roughly(result.phases.checkpoint),
        format_number(work.pages) + " pages",
        fmt::format("{} pages scattered, or {} adjacent",
                    format_number(speeds.scattered_pages_per_second),
                    format_number(speeds.adjacent_pages_per_second))}}};
  return {"recovery: the estimated restart time, after a crash at the worst moment of the peak",
          {table},
          {fmt::format(
              "Redo needs {} of CPU time, {}.", describe_roughly(work.redo_cpu),
              work.redo_cpu_is_assumed ? "which is assumed" : "according to the server's log")}};
}

}  // namespace walprobe::formats
