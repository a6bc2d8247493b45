// Enums that have public names. Beside such an enum, list its names in the enumerators' order:
//   constexpr auto names_of(Colour) { return names("red", "green"); }
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace walprobe {

template <class... Text>
constexpr auto names(Text... text) {
  return std::array<std::string_view, sizeof...(text)>{text...};
}

template <class Enum>
concept NamedEnum = requires(Enum value) { names_of(value); };

template <NamedEnum Enum>
std::string name(Enum value) {
  return std::string(names_of(value).at(static_cast<std::size_t>(value)));
}

template <NamedEnum Enum>
std::vector<std::string_view> all_names() {
  const auto list = names_of(Enum{});
  return {list.begin(), list.end()};
}

template <NamedEnum Enum>
constexpr auto all_values() {
  std::array<Enum, names_of(Enum{}).size()> values{};
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<Enum>(at);
  return values;
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view text) {
  for (const Enum value : all_values<Enum>()) {
    if (name(value) == text) return value;
  }
  return std::nullopt;
}

// Throws a UsageError that names `what` and the allowed values.
template <NamedEnum Enum>
Enum parse_name(std::string_view text, std::string_view what) {
  if (const auto value = from_name<Enum>(text)) return *value;
  throw UsageError(std::string(what) + ": '" + std::string(text) + "' is not known",
                   suggest(text, all_names<Enum>()));
}

}  // namespace walprobe
