// The kinds of member that `fields` may list, besides numbers, strings, named enums and structs.
//
//   field("key", member)             always written; a reader keeps the default if it is absent
//   field.required("key", member)    always written; a reader insists on it
//   field.if_present("key", member)  an optional that is left out when empty
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/names.hpp"

namespace walprobe::codec {

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

// Written as its count, so the key must end in the unit.
template <class T>
concept Duration = std::is_same_v<T, std::chrono::duration<double, typename T::period>>;

// A vector or an array.
template <class T>
concept List = !std::is_same_v<T, std::string> && requires(T list) { list.begin(); };

}  // namespace walprobe::codec
