#pragma once

#include <optional>

#include "os/posix_file.hpp"

namespace walprobe::os {

struct Layout {
  std::uint64_t pieces = 0;  // Stretches that are contiguous on the device.
  std::uint64_t first_offset = 0;
  bool operator==(const Layout&) const = default;
};

// Where a synced file lies. Null where the file system does not say.
std::optional<Layout> layout_of(const PosixFile& file);

}  // namespace walprobe::os
