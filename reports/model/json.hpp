// Any struct with `fields`, to and from JSON. shapes.hpp says what its members may be.
#pragma once

#include "reports/model/shapes.hpp"

namespace walprobe::codec {

// The newest `schema_version` that any reader here knows.
constexpr unsigned kNewestVersion = 1;

struct ReadRules {
  std::string source;  // The file's name, for errors.
  std::string kind;    // What the document's `kind` must be, such as "report".
  // For files that people write: `kind` may be left out and comments are allowed, but an unknown
  // key or a null is an error.
  bool hand_written = false;
};

std::string write_slot(Slot value);
void read_slot(std::string_view bytes, Slot value, const ReadRules& rules);
// Overwrites `sample`, as it fills every optional and list to see what they hold.
std::string schema_of_slot(Slot sample, const std::string& kind);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
template <class T>
std::string write_json(const T& value) {
  return write_slot(slot_of(const_cast<T&>(value)));  // One `fields` serves the reader too.
}

// Takes UTF-8 or UTF-16, and ignores unknown keys. Throws a UsageError that names `source`.
template <class T>
T read_json(std::string_view bytes, const std::string& source, const std::string& kind) {
  T value{};
  read_slot(bytes, slot_of(value), {source, kind});
  return value;
}

}  // namespace walprobe::codec
