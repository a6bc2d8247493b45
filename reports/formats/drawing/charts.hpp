// The charts of the HTML report, as markup. Each is empty if the rows lack its figures.
#pragma once

#include "reports/formats/drawing/plot.hpp"
#include "reports/model/report.hpp"

namespace walprobe::formats {

// One for each workload: rates with their intervals.
std::string method_charts(const std::vector<MethodRow>& rows,
                          std::optional<SyncMethod> recommended);
// Latency by percentile, then over time for each row.
std::string load_charts(const std::vector<LoadRow>& rows, bool shared_disk);

// The p99 against the commit rate, with the target and the workload's peak.
std::string capacity_chart(const CapacityResult& result);

// The speed of reads against their depth, and what each depth does to commits.
std::string read_charts(const ReadsResult& result);

// These two stand one above the other, on one `clock`. The first has a dot for each stall.
constexpr Plot::Layout kWideChart{.height = 150, .width = 440};
std::string watch_chart(const WatchResult& watch, const Axis& clock);
std::string device_chart(const std::string& caption, const DeviceFigures& device,
                         const Axis& clock);

}  // namespace walprobe::formats
