#pragma once

#include "reports/model/report.hpp"

namespace walprobe {

std::string report_json(const Report& report);

}  // namespace walprobe
