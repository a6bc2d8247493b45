// The SQL that makes the server do what the engine's clients do.
#pragma once

#include "postgres/cluster.hpp"

namespace walprobe::postgres {

// Needed once, before the others.
void define_functions(Cluster& cluster);

// Leaves written, synced segments ahead of the log, as on a server that has run for a while: as
// many as max_wal_size allows, or as there is time for.
void warm_up_segments(Cluster& cluster, Seconds time);

// A transaction that logs about `commit_bytes` and touches no table.
std::string commit_script(std::uint64_t commit_bytes);

// Fills a table with up to `pages`, or as many as there is time for, and returns how many.
std::uint64_t fill_table(Cluster& cluster, std::uint64_t pages, Seconds time);
// Makes the table clean, then dirties a scattered half of its pages.
void dirty_table(Cluster& cluster, std::uint64_t pages);
// A transaction that changes one row at random and logs about `commit_bytes`, page images apart.
std::string update_script(std::uint64_t pages, std::uint64_t commit_bytes);

}  // namespace walprobe::postgres
