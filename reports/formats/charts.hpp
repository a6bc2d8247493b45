// The charts of the HTML report, as markup. Each is empty if the rows lack its figures.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::formats {

// One for each workload: rates with their intervals.
std::string method_charts(const std::vector<MethodRow>& rows,
                          std::optional<SyncMethod> recommended);
// Latency by percentile, then over time for each row.
std::string load_charts(const std::vector<LoadRow>& rows, bool shared_disk);
// Latency over time, with a dot for each stall.
std::string watch_chart(const WatchResult& watch);

}  // namespace walprobe::formats
