#pragma once

#include <string>
#include <string_view>

namespace walprobe {

// Text as editors and shells save it, as UTF-8 without a byte order mark. UTF-16 and UTF-32 are
// recognised by their mark or by their zero bytes. A byte that is not UTF-8 becomes U+FFFD.
std::string to_utf8(std::string_view bytes);

// Whether that would take them for UTF-16 or UTF-32.
bool is_wide(std::string_view bytes);

}  // namespace walprobe
