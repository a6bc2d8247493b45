// How pages go from the ring to the file.
#pragma once

#include "base/names.hpp"

namespace walprobe {

enum class WritePath {
  page,       // One call per page, as before PostgreSQL 8.1.
  multipage,  // One call for pages that are adjacent in the ring, as today.
  vectored,   // One call even across the ring's wrap. In no release.
};
constexpr auto names_of(WritePath) { return names("page", "multipage", "vectored"); }

}  // namespace walprobe
