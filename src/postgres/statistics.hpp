// Reads the server's statistics from whichever views its version has.
#pragma once

#include "checkpoint/checkpoint_figures.hpp"
#include "postgres/cluster.hpp"
#include "postgres/server_counters.hpp"

namespace walprobe::postgres {

ServerCounters read_counters(Cluster& cluster);
// Bytes of WAL since the cluster was made.
std::uint64_t wal_position(Cluster& cluster);

// From the first "checkpoint complete" line, if there is one.
std::optional<CheckpointFigures> parse_checkpoint(std::string_view log);

}  // namespace walprobe::postgres
