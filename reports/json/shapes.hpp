// Describes any struct with a `list_keys` at run time, so that the JSON writer, reader and schema
// are plain functions, compiled once. Members may be numbers, strings, named enums, durations
// (written as their count, so the key must end in the unit), optionals, vectors, arrays and such
// structs.
//
//   field("key", member)             always written; a reader keeps the default if it is absent
//   field.required("key", member)    always written; a reader insists on it
//   field.if_present("key", member)  an optional that is left out when empty
//   field.since(4, "key", member)    like field(), for a key that came with the fourth release
//
// Each takes the key's meaning as its last argument, for the schema and docs/report.md. Write it in
// Markdown, without a final full stop. It may end with a page to link to: "See docs/watch.md".
// Leave it out if the key's name says everything.
#pragma once

#include <chrono>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace walprobe::codec {

struct Shape;

// A value, and what it is.
struct Slot {
  void* address = nullptr;
  const Shape* shape = nullptr;
};

template <class T>
Slot slot_of(T& value);

enum class Presence { usual, required, if_present };

struct Field {
  std::string_view key;
  Slot slot;
  Presence presence;
  const char* meaning;
  unsigned release = 1;  // CSV puts the columns of later releases after those of earlier ones.
};

struct FieldList {
  std::vector<Field> all;
  // For a struct that appears in several places: the heading of its table in docs/report.md.
  const char* shared_name = nullptr;

  void add(const char* key, Slot slot, Presence presence, const char* meaning);
  void operator()(const char* key, auto& value, const char* meaning = "") {
    add(key, slot_of(value), Presence::usual, meaning);
  }
  void since(unsigned release, const char* key, auto& value, const char* meaning = "") {
    add(key, slot_of(value), Presence::usual, meaning);
    all.back().release = release;
  }
  void required(const char* key, auto& value, const char* meaning = "") {
    add(key, slot_of(value), Presence::required, meaning);
  }
  void if_present(const char* key, auto& value, const char* meaning = "") {
    add(key, slot_of(value), Presence::if_present, meaning);
  }
};

enum class Kind { boolean, text, number, count, name, optional, list, object };

// Each kind sets only the members that it needs. A boolean is a bool, and a text a std::string.
struct Shape {
  Kind kind = Kind::object;
  // number
  double (*number)(void*) = nullptr;
  void (*set_number)(void*, double) = nullptr;
  // count and name. A name is handled as its position in `names`.
  std::uint64_t (*count)(void*) = nullptr;
  void (*set_count)(void*, std::uint64_t) = nullptr;
  std::uint64_t most = 0;
  std::span<const std::string_view> names;
  std::optional<std::uint64_t> if_unknown;  // What to read a newer release's name as.
  // list and optional. An optional is handled as a list of at most one item. An array has a
  // `fixed_size` and no `resize`.
  std::size_t (*size)(void*) = nullptr;
  void (*resize)(void*, std::size_t) = nullptr;
  Slot (*item)(void*, std::size_t) = nullptr;
  std::size_t fixed_size = 0;
  // object
  void (*fields)(void*, FieldList&) = nullptr;
  const char* schema_name = nullptr;  // Its kSchemaName.
};

std::vector<Field> fields_of(Slot object);

template <class T>
T& as(void* address) {
  return *static_cast<T*>(address);
}

// Set for a struct that the schema describes once, under $defs.
template <class T>
constexpr const char* kSchemaName = nullptr;

template <class T>
constexpr auto kNames = names_of(T{});

template <class T>
constexpr Shape scalar_shape() {
  if constexpr (std::is_same_v<T, bool>) {
    return {.kind = Kind::boolean};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {.kind = Kind::number,
            .number = [](void* at) -> double { return as<T>(at); },
            .set_number = [](void* at, double value) { as<T>(at) = static_cast<T>(value); }};
  } else {
    Shape shape{
        .kind = NamedEnum<T> ? Kind::name : Kind::count,
        .count = [](void* at) { return static_cast<std::uint64_t>(as<T>(at)); },
        .set_count = [](void* at, std::uint64_t value) { as<T>(at) = static_cast<T>(value); }};
    if constexpr (NamedEnum<T>) {
      shape.names = kNames<T>;
      if constexpr (requires { if_unknown(T{}); })
        shape.if_unknown = static_cast<std::uint64_t>(if_unknown(T{}));
    } else {
      shape.most = std::numeric_limits<T>::max();
    }
    return shape;
  }
}

template <class T>
constexpr Shape list_shape() {
  Shape shape{.kind = Kind::list,
              .size = [](void* at) { return as<T>(at).size(); },
              .item = [](void* at, std::size_t index) { return slot_of(as<T>(at)[index]); }};
  if constexpr (requires(T list) { list.resize(0); }) {
    shape.resize = [](void* at, std::size_t size) { as<T>(at).resize(size); };
  } else {
    shape.fixed_size = std::tuple_size_v<T>;
  }
  return shape;
}

template <class T>
constexpr Shape shape_of() {
  if constexpr (std::is_arithmetic_v<T> || NamedEnum<T>) {
    return scalar_shape<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {.kind = Kind::text};
  } else if constexpr (requires { typename T::period; }) {
    static_assert(std::is_same_v<typename T::rep, double>, "use Micros or Seconds");
    return {.kind = Kind::number,
            .number = [](void* at) { return as<T>(at).count(); },
            .set_number = [](void* at, double value) { as<T>(at) = T(value); }};
  } else if constexpr (requires(T value) { value.has_value(); }) {
    return {.kind = Kind::optional,
            .size = [](void* at) -> std::size_t { return as<T>(at) ? 1 : 0; },
            .resize =
                [](void* at, std::size_t size) {
                  size == 0 ? as<T>(at).reset() : void(as<T>(at).emplace());
                },
            .item = [](void* at, std::size_t) { return slot_of(*as<T>(at)); }};
  } else if constexpr (requires(T list) { list.begin(); }) {
    return list_shape<T>();
  } else {
    Shape shape{.fields = [](void* at, FieldList& list) { list_keys(as<T>(at), list); }};
    shape.schema_name = kSchemaName<T>;
    return shape;
  }
}

template <class T>
Slot slot_of(T& value) {
  static constexpr Shape kShape = shape_of<T>();
  return {&value, &kShape};
}

}  // namespace walprobe::codec
