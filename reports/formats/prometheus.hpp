// For node_exporter's textfile collector: gauges in base units, with no timestamps and no host
// label.
#pragma once

#include "reports/model/policy.hpp"

namespace walprobe::formats {

// With the result of `check` too, if there is one.
std::string prometheus_of(const Report& report, const Check* check);
std::string prometheus_of(const Check& check);

}  // namespace walprobe::formats
