// Other values of the server's settings, tried against the run's own in interleaved rounds.
#pragma once

#include "probes/probe.hpp"

namespace walprobe::probes {

// commit_delay, wal_buffers, and wal_init_zero with wal_recycle, until the probe's deadline.
std::vector<Sweep> sweep_wal_settings(const Context& context);

// The values of checkpoint_flush_after to try: the run's own, and then the likeliest to help.
std::vector<std::uint64_t> flush_after_values(const Context& context);
// How commits fared under one of those values.
Trial flush_after_trial(std::uint64_t bytes, const experiment::Result& result);

}  // namespace walprobe::probes
