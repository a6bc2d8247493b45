#include "base/errors.hpp"

#include <system_error>

namespace walprobe {

IoError::IoError(int code, const std::string& call, const std::string& path)
    : MeasureError(call + " failed on " + path + ": " + error_text(code)), code_(code) {}

std::string error_text(int code) { return std::generic_category().message(code); }

}  // namespace walprobe
