// Results of the `alignment` and `cache` probes.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

enum class DirectIo { supported, unsupported, buffered };
constexpr auto names_of(DirectIo) { return names("supported", "unsupported", "buffered"); }

struct AlignmentResult {
  Outcome outcome;
  std::optional<DirectIo> direct_io;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> offset_bytes;

  void fields(auto& field) {
    outcome.fields(field);
    field("direct_io", direct_io);
    field("memory_bytes", memory_bytes);
    field("offset_bytes", offset_bytes);
  }
};

enum class CacheBehaviour { none, flushed, absorbing, unknown };
constexpr auto names_of(CacheBehaviour) { return names("none", "flushed", "absorbing", "unknown"); }

struct CacheResult {
  Outcome outcome;
  CacheBehaviour behaviour = CacheBehaviour::unknown;

  void fields(auto& field) {
    outcome.fields(field);
    field("behaviour", behaviour);
  }
};

}  // namespace walprobe
