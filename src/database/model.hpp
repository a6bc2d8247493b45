// A database, as far as its disk can tell: which pages its work touches, and the pool that holds
// them. docs/capacity.md explains it.
#pragma once

#include "wal/settings.hpp"

namespace walprobe {

// A page less its free space.
constexpr double kUsualImageBytes = 7800;
// The most that every cloud still counts as one operation.
constexpr double kLargestOperationBytes = 256 * kKiB;
constexpr double kMostNeighbours = 1 - kPageBytes / kLargestOperationBytes;

// The share of a played capacity that real servers have been shown to hold. See docs/benchmarks.md.
constexpr double kProvenShare = 0.8;

// "Neighbours" is always the share of pages that follow the page before them, so that the disk
// takes both in one operation.
struct DatabaseModel {
  std::string source;
  // As it was captured.
  std::optional<double> commits_per_second;
  double wal_bytes_per_second = 0;
  double page_writes_per_second = 0;
  double page_reads_per_second = 0;
  unsigned clients = 8;
  Micros client_time{};  // What the server and the client take for a transaction, the disk apart.

  // A checkpoint begins after this time, or after this much WAL if that comes first.
  Seconds checkpoint_interval{};
  std::optional<double> checkpoint_wal_bytes;

  double record_bytes_per_commit = 0;  // Without page images.
  double image_bytes = kUsualImageBytes;

  // Each change hits one of `hot_pages`. A share goes to the head, and the rest to the tail.
  double pages_per_commit = 0;
  double hot_pages = 0;
  double head_pages = 0;
  double head_share = 0;
  double image_share = 1;  // Of first changes. One that only sets hint bits logs no image.
  double new_pages_per_commit = 0;

  std::optional<double> data_pages;
  std::optional<double> pool_pages;  // Less those that reading holds on to. Null if all pages fit.
  double other_misses_per_commit = 0;  // Pages that enter the pool only to be read.
  double neighbours = 0;               // As seen among a checkpoint's pages.
  double evicted_neighbours = 0;       // And among those that leave the pool.

  // Vacuum and bulk loads write these themselves, past the pool.
  double bulk_pages_per_commit = 0;
  double bulk_neighbours = 0;
  double copied_pages_per_commit = 0;  // The new ones among them.

  double waited_reads_per_commit = 0;  // Of the pages that it changes. The rest are queries'.
  double read_bytes = kPageBytes;

  // For a restart.
  std::optional<double> data_files;
  // Changes that take two WAL records for one page: a lock or a pruning, and then the update.
  double second_records_per_commit = 1;
  std::optional<double> redo_bytes_per_cpu_second;

  // What a dry run gives at the captured rate, to set beside the captured figures.
  std::optional<double> played_wal_bytes_per_second;
  std::optional<double> played_page_writes_per_second;

  bool is_built_in() const { return source == "built_in"; }
  double tail_pages() const { return hot_pages - head_pages; }
  // How many different pages that many commits can be expected to change.
  double pages_changed_by(double commits) const;
};

// How many of `pages` are hit at least once by `touches` at random.
double pages_hit(double touches, double pages);

DatabaseModel built_in_model();
// The same database, with its checkpoints and its pool as `to` has them instead of `from`.
DatabaseModel moved_to(DatabaseModel model, const Settings& from, const Settings& to);

}  // namespace walprobe
