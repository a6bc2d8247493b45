#include "reports/model/json_writer.hpp"

#include <fmt/core.h>

#include "reports/model/report_json.hpp"

namespace walprobe::codec {

double rounded(double value) { return parse_number(fmt::format("{:.7g}", value)).value_or(value); }

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace walprobe::codec

namespace walprobe {

std::string report_json(const Report& report) { return codec::dump(codec::to_json(report)); }

}  // namespace walprobe
