#pragma once

#include "base/errors.hpp"

namespace walprobe::testing {

// The message of the UsageError that `action` throws, or "accepted".
std::string usage_error_of(const auto& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

// Every `from` becomes `to`. Throws if there is none, so that no test checks an unchanged input.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos)
    throw std::logic_error("no '" + std::string(from) + "' to replace");
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Of ASCII, with a byte order mark, as PowerShell saves it.
inline std::string as_utf16(std::string_view text, bool big_endian = false) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : text)
    bytes += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

}  // namespace walprobe::testing
