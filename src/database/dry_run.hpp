// Plays a database with no disk, until it is steady, and notes the I/O that it asks for.
#pragma once

#include "database/cycle.hpp"

namespace walprobe::database {

// Beyond this it is a bulk load.
constexpr double kMostPagesInTransaction = 16;

struct DryRun {
  Cycle cycle;
  double misses_per_commit = 0;     // Of the pages that it changes.
  double evictions_per_second = 0;  // Of dirty pages, whoever writes them.
};

// With all of the database's work in proportion to `commits_per_second`. The same arguments give
// the same result.
DryRun dry_run(const DatabaseModel& model, const Settings& settings, double commits_per_second);

// How much of pg_wal such a cycle keeps in use, from one recycling to the next.
double wal_pool_bytes(const Cycle& cycle, const Settings& settings);

}  // namespace walprobe::database
