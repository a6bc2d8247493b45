// Any struct with a `list_keys`, to and from JSON. shapes.hpp says what its members may be.
#pragma once

#include "reports/json/keys.hpp"

namespace walprobe::codec {

// The newest `schema_version` that any reader here knows.
constexpr unsigned kNewestVersion = kSchemaVersion;

struct ReadRules {
  std::string source;  // The file's name, for errors.
  std::string kind;    // What the document's `kind` must be, such as "report".
  // For files that people write: `kind` may be left out and comments are allowed, but an unknown
  // key or a null is an error.
  bool hand_written = false;
  bool takes_null = false;  // Allows null in a hand-written kind that walprobe also writes.
};

std::string write_slot(Slot value);
// An enum value that only a newer release knows. It is read as the enum's `if_unknown` if there is
// one, or else as null if the member is optional. Otherwise the list item that holds it is left
// out; outside a list, the member keeps its default.
struct UnknownName {
  std::string path;
  std::string value;
};
std::vector<UnknownName> read_slot(std::string_view bytes, Slot value, const ReadRules& rules);
// Overwrites `sample`, as it fills every optional and list to see what they hold.
// `only_required` is the one key that a hand-written file must have.
std::string schema_of_slot(Slot sample, const std::string& kind,
                           const char* only_required = nullptr);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
template <class T>
std::string write_json(const T& value) {
  return write_slot(slot_of(const_cast<T&>(value)));  // The writer changes nothing.
}

// Takes UTF-8 or UTF-16, and ignores unknown keys. Throws a UsageError that names `source`.
template <class T>
T read_json(std::string_view bytes, const std::string& source, const std::string& kind) {
  T value{};
  read_slot(bytes, slot_of(value), {source, kind});
  return value;
}

inline constexpr HeaderCodec kLogHeader{
    write_json<LogHeader>, [](std::string_view json, const std::string& source) {
      return read_json<LogHeader>(json, source, LogHeader{}.kind);
    }};

}  // namespace walprobe::codec
