#include "device/inspect.hpp"

namespace walprobe::device {

Target inspect(const std::string& path) { return {.path = path}; }

void try_calls(os::PosixDirectory& scratch, Target& /*target*/) { scratch.sync(); }

std::optional<std::uint64_t> flush_count(const Target& /*target*/) { return std::nullopt; }

}  // namespace walprobe::device
