// For each kind of result: the formats that it has, and the result in one of them.
#pragma once

#include "reports/formats/format.hpp"
#include "reports/model/comparison.hpp"
#include "reports/model/fleet.hpp"

namespace walprobe::formats {

std::vector<Format> report_formats();
std::vector<Format> check_formats();
std::vector<Format> comparison_formats();
std::vector<Format> fleet_formats();

// A config format throws NothingToPrint if there is no setting to give. `check` is that of a run
// with limits, and is shown where the format has room for it; without one, JUnit shows the default
// policy's.
std::string render(const Report& report, Format format, Style style = {},
                   const Check* check = nullptr);
std::string render(const Check& check, Format format, Style style = {});
std::string render(const Comparison& comparison, Format format, Style style = {});
std::string render(const Fleet& fleet, Format format, Style style = {});

}  // namespace walprobe::formats
