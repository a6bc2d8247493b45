// What a database asks of its disks. docs/capacity.md explains the model.
#pragma once

#include "wal/settings.hpp"

namespace walprobe {

struct DatabaseWorkload {
  std::string source;
  // As it was measured.
  std::optional<double> commits_per_second;
  double wal_bytes_per_second = 0;
  double page_writes_per_second = 0;
  double page_reads_per_second = 0;
  unsigned clients = 8;
  Seconds checkpoint_interval{};
  // What it takes to know its demand at any other rate.
  double record_bytes_per_commit = 0;  // Without page images.
  double image_bytes = kPageBytes;
  double pages_per_commit = 0;  // Changed, each at random among `hot_pages`.
  double hot_pages = 0;
  double new_pages_per_commit = 0;  // That tables grow by. They are neighbours, and need no image.
  Micros client_time{};  // What the server and the client take for a transaction, the disk apart.

  bool is_built_in() const { return source == "built_in"; }
};

DatabaseWorkload built_in_workload();

// In the stretch of a checkpoint that sets its p99.
struct Demand {
  double images_per_commit = 0;
  double wal_bytes_per_commit = 0;
  double reads_per_commit = 0;
  double pages_per_second = 0;
  // The chance that a page's neighbour is written next, which makes the two one operation for the
  // disk. For hot pages that is the share of them that a checkpoint writes.
  double density = 0;
  // The server extends a table with no writeback hint. So its growth stays in the kernel's cache
  // for half a minute, or until a checkpoint syncs it, and then reaches the disk in one burst.
  Seconds growth_period{};
  double growth_bytes = 0;  // Of each burst. 0 where that is no larger than the checkpointer's own.
};
Demand demand_at(const DatabaseWorkload& workload, double commits_per_second,
                 const Settings& settings);

}  // namespace walprobe
