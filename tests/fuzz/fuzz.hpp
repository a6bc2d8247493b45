// Each target defines `fuzz`. Bad input may give a UsageError; any other exception is a crash.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <stdexcept>

#include "base/errors.hpp"
#include "base/units.hpp"

namespace walprobe {

void fuzz(std::string_view input);

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

inline void unless_refused(auto parse) {
  try {
    parse();
  } catch (const UsageError&) {
    return;
  }
}

inline FuzzedDataProvider choices_in(std::string_view input) {
  return {reinterpret_cast<const std::uint8_t*>(input.data()), input.size()};
}

}  // namespace walprobe

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  walprobe::unless_refused([&] { walprobe::fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
