#pragma once

#include <optional>
#include <string>

#include "base/names.hpp"

namespace walprobe {

enum class Status { ok, skipped, failed };
constexpr auto names_of(Status) { return names("ok", "skipped", "failed"); }
// A status that only a newer release knows must not be taken for `ok`.
constexpr Status if_unknown(Status) { return Status::skipped; }

// Of a probe, or of one of its rows.
struct Outcome {
  Status status = Status::ok;
  std::optional<std::string> reason;

  bool ok() const { return status == Status::ok; }
};

inline Outcome skipped(std::string reason) { return {Status::skipped, std::move(reason)}; }
inline Outcome failed(std::string reason) { return {Status::failed, std::move(reason)}; }

}  // namespace walprobe
