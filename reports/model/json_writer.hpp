// Any struct with `fields`, as JSON. Include it only from files that write JSON: it is slow to build.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/model/shapes.hpp"

namespace walprobe::codec {

using Json = nlohmann::ordered_json;

template <class T>
Json to_json(const T& value);

struct FieldWriter {
  Json object = Json::object();

  void operator()(const char* key, const auto& value) { object[key] = to_json(value); }
  void required(const char* key, const auto& value) { (*this)(key, value); }
  void if_present(const char* key, const auto& value) {
    if (value) (*this)(key, value);
  }
};

// To seven digits, which is far beyond what any timing resolves.
double rounded(double value);

template <class T>
Json to_json(const T& value) {
  if constexpr (NamedEnum<T>) {
    return name(value);
  } else if constexpr (Optional<T>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (Duration<T>) {
    return to_json(value.count());
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? Json(rounded(value)) : Json();
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(to_json(item));
    return list;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else {
    FieldWriter writer;
    const_cast<T&>(value).fields(writer);  // One `fields` serves the reader too; this only reads.
    return std::move(writer.object);
  }
}

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json);

}  // namespace walprobe::codec
