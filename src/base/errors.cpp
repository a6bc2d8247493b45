#include "base/errors.hpp"

#include <system_error>

namespace walprobe {

IoError::IoError(int code, const std::string& call, const std::string& path)
    : MeasureError(call + " failed on " + path + ": " + error_text(code)), code_(code) {}

std::string error_text(int code) { return std::generic_category().message(code); }

std::optional<std::string> cure_for_limit(const std::exception& error) {
  const auto* failed = dynamic_cast<const IoError*>(&error);
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  switch (failed != nullptr ? failed->code() : no_memory ? ENOMEM : 0) {
    case EMFILE:
    case ENFILE:
      return "raise the limit on open files (ulimit -n)";
    case EAGAIN:
      return "raise the limits on processes and memory (ulimit -u and -v), or use fewer --clients";
    case ENOMEM:
      return "raise the limit on memory (ulimit -v), or use fewer --clients or a smaller "
             "wal_buffers";
    case EFBIG:
      return "raise the limit on a file's size (ulimit -f)";
    case ENOSPC:
    case EDQUOT:
      return "free some space or inodes, or lower --max-size";
    default:
      return std::nullopt;
  }
}

std::string describe_error(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace walprobe
