// An honest flush costs more when there is more to flush, and little when there is nothing.
#pragma once

#include "probes/probe.hpp"

namespace walprobe::probes {

// Needs direct I/O in blocks of `block_bytes`. Makes a file of its own in the WAL's directory.
FlushScaling time_flush_scaling(const Context& context, std::uint64_t block_bytes);

}  // namespace walprobe::probes
