// For each kind of result: the formats that it has, and the result in one of them.
#pragma once

#include "reports/formats/format.hpp"
#include "reports/model/report.hpp"

namespace walprobe::formats {

std::vector<Format> report_formats();
// A config format throws NothingToPrint if there is no setting to give.
std::string render(const Report& report, Format format, Style style = {});

}  // namespace walprobe::formats
