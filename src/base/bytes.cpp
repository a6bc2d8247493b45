#include "base/bytes.hpp"

#include <xxhash.h>

namespace walprobe {

std::uint64_t checksum(Bytes bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace walprobe
