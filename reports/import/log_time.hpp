#pragma once

#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace walprobe::importer {

// The time of a log's line: the server's own if it is JSON, or else the first one in it. Takes
// "2025-03-04 10:11:12.123 CET", ISO 8601, syslog's "Mar  4 10:11:12", and seconds since 1970.
std::optional<Seconds> time_of_line(std::string_view line);

}  // namespace walprobe::importer
