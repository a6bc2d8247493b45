// For each kind of result: the formats that it has, and the result in one of them.
#pragma once

#include "reports/formats/format.hpp"
#include "reports/model/commands/comparison.hpp"
#include "reports/model/commands/diagnosis.hpp"
#include "reports/model/commands/fleet.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::formats {

std::vector<Format> report_formats();
std::vector<Format> watch_formats();
std::vector<Format> diagnosis_formats();
std::vector<Format> sizing_formats();
std::vector<Format> check_formats();
std::vector<Format> comparison_formats();
std::vector<Format> fleet_formats();
std::vector<Format> workload_formats();
// In lower case, with the dot. The first is the usual one.
std::vector<std::string_view> extensions_of(Format format);

// A config format throws NothingToPrint if there is no setting to give. JUnit shows only the
// report's check.
std::string render(const Report& report, Format format, Style style = {});
std::string render(const Diagnosis& diagnosis, Format format, Style style = {});
std::string render(const Sizing& sizing, Format format, Style style = {});
std::string render(const Check& check, Format format, Style style = {});
std::string render(const Comparison& comparison, Format format, Style style = {});
std::string render(const Fleet& fleet, Format format, Style style = {});
std::string render(const WorkloadFile& file, Format format, Style style = {});

// For the manual.
std::string_view purpose_of(Format format);

}  // namespace walprobe::formats
