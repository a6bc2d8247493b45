// Simulates a database without a disk until it reaches a steady state, and records the I/O that it
// asks for.
#pragma once

#include "database/cycle.hpp"

namespace walprobe::database {

// A transaction that writes more pages than this is treated as a bulk load.
constexpr double kMostPagesInTransaction = 16;

struct DryRun {
  Cycle cycle;
  double misses_per_commit = 0;     // Buffer misses on the pages that a commit changes.
  double evictions_per_second = 0;  // Evictions of dirty pages, by the bgwriter or by backends.
};

// Scales all of the database's work in proportion to `commits_per_second`. The same arguments
// always give the same result.
DryRun dry_run(const DatabaseModel& model, const Settings& settings, double commits_per_second);

// The bytes of pg_wal that the cycle keeps in use, just before a checkpoint recycles segments.
double wal_pool_bytes(const Cycle& cycle, const Settings& settings);

}  // namespace walprobe::database
