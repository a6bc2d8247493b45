// Fixed-layout structs to and from bytes, and their checksum.
#pragma once

#include <cstring>
#include <type_traits>

#include "base/units.hpp"

namespace walprobe {

// No padding, so that equal values have equal bytes and checksums.
template <class T>
concept Packed = std::has_unique_object_representations_v<T>;

template <Packed T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

// `bytes` must hold at least a T.
template <Packed T>
T load(Bytes bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <Packed T>
void store(MutableBytes bytes, const T& value) {
  std::memcpy(bytes.data(), &value, sizeof value);
}

// XXH3, 64 bits.
std::uint64_t checksum(Bytes bytes, std::uint64_t seed = 0);

}  // namespace walprobe
