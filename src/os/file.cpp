#include "os/file.hpp"

#include <cerrno>

#include "base/errors.hpp"

namespace walprobe::os {

std::unique_ptr<File> Directory::open_if_present(const std::string& name, OpenMode mode) {
  try {
    return open(name, mode);
  } catch (const IoError& error) {
    if (error.code() != ENOENT) throw;
    return nullptr;
  }
}

void Directory::rename_durably(const std::string& from, const std::string& to) {
  open(from, {})->sync();
  rename(from, to);
  open(to, {})->sync();
  sync();
}

}  // namespace walprobe::os
