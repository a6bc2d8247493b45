#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/units.hpp"
#include "reports/json/json.hpp"

namespace walprobe::codec {
namespace {

std::string json_string(std::string_view text) {
  using Json = nlohmann::ordered_json;
  // Escaping all but ASCII keeps a terminal safe from whatever the text holds.
  return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
}

// Rounds to seven digits, which is finer than any timing. Large numbers keep three decimals,
// because imported rates have that many.
std::string json_number(double value) {
  if (!std::isfinite(value)) return "null";
  const std::string rounded =
      std::abs(value) < 1e4 ? fmt::format("{:.7g}", value) : fmt::format("{:.3f}", value);
  return fmt::format("{}", parse_number(rounded).value_or(value));
}

void write_value(Slot value, const std::string& indent, std::string& out);

// A list of numbers goes on one line, because a report holds thousands of them.
void write_list(Slot list, const std::string& indent, std::string& out) {
  const std::size_t size = list.shape->size(list.address);
  const std::string inner = indent + "  ";
  bool tall = false;
  out += '[';
  for (std::size_t at = 0; at < size; ++at) {
    const Slot item = list.shape->item(list.address, at);
    tall = item.shape->kind == Kind::object || item.shape->kind == Kind::text;
    if (at > 0) out += tall ? "," : ", ";
    if (tall) out += inner;
    write_value(item, inner, out);
  }
  if (tall) out += indent;
  out += ']';
}

void write_object(Slot object, const std::string& indent, std::string& out) {
  const std::string inner = indent + "  ";
  bool any = false;
  out += '{';
  for (const Field& field : fields_of(object)) {
    const Slot value = field.slot;
    if (field.presence == Presence::if_present && value.shape->size(value.address) == 0) continue;
    out += fmt::format("{}{}\"{}\": ", any ? "," : "", inner, field.key);
    write_value(value, inner, out);
    any = true;
  }
  if (any) out += indent;
  out += '}';
}

// `indent` starts with the newline.
void write_value(Slot value, const std::string& indent, std::string& out) {
  const Shape& shape = *value.shape;
  switch (shape.kind) {
    case Kind::boolean:
      out += as<bool>(value.address) ? "true" : "false";
      return;
    case Kind::text:
      out += json_string(as<std::string>(value.address));
      return;
    case Kind::number:
      out += json_number(shape.number(value.address));
      return;
    case Kind::count:
      out += std::to_string(shape.count(value.address));
      return;
    case Kind::name:
      out += json_string(shape.names[shape.count(value.address)]);
      return;
    case Kind::optional:
      if (shape.size(value.address) > 0)
        return write_value(shape.item(value.address, 0), indent, out);
      out += "null";
      return;
    case Kind::list:
      return write_list(value, indent, out);
    case Kind::object:
      return write_object(value, indent, out);
  }
}

}  // namespace

std::string write_slot(Slot value) {
  std::string out;
  write_value(value, "\n", out);
  return out + "\n";
}

}  // namespace walprobe::codec
