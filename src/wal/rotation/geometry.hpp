#pragma once

#include "base/units.hpp"

namespace walprobe::wal {

// A platter as one region of it looks from above the file system.
struct Geometry {
  Micros period{};
  double track_bytes = 0;  // That pass the head in one turn.
  // The quickest that one page was written: everything but waiting for the platter.
  Micros base_write{};
  // How far ahead of the head a write must aim, so that a change of track costs no turn.
  Micros lead{};

  double rpm() const { return 60s / period; }
  double turns_in(Nanos time) const { return time / period; }
};

}  // namespace walprobe::wal
