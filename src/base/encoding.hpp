#pragma once

#include <string>
#include <string_view>

namespace walprobe {

// Converts text, however an editor or shell saved it, to UTF-8 without a byte order mark. UTF-16
// and UTF-32 are recognised by their mark or by their zero bytes. A byte that is not UTF-8 becomes
// U+FFFD.
std::string to_utf8(std::string_view bytes);

// Whether `to_utf8` would read these bytes as UTF-16 or UTF-32.
bool is_wide(std::string_view bytes);

}  // namespace walprobe
