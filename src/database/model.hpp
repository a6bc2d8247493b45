// The model of a database, reduced to what affects its disk: which pages its work touches, and the
// buffer pool that caches them. docs/capacity.md explains the model.
#pragma once

#include "wal/settings.hpp"

namespace walprobe {

// The usual size of a full-page image, which leaves out the page's free space.
constexpr double kUsualImageBytes = 7800;
// The largest request that every cloud still counts as one operation.
constexpr double kLargestOperationBytes = 256 * kKiB;
constexpr double kMostNeighbours = 1 - kPageBytes / kLargestOperationBytes;

// Real servers have been shown to sustain this share of the capacity that walprobe measures. See
// docs/benchmarks.md.
constexpr double kProvenShare = 0.8;

// Throughout, "neighbours" is the share of written pages that lie directly after the previously
// written page, so that the disk takes both in one operation.
struct DatabaseModel {
  std::string source;
  // These rates are the captured ones, at the database's peak.
  std::optional<double> commits_per_second;
  double wal_bytes_per_second = 0;
  double page_writes_per_second = 0;
  double page_reads_per_second = 0;
  unsigned clients = 8;
  // The time that the server and the client need for a transaction, apart from waits for the disk.
  Micros client_time{};

  // A checkpoint begins after this time, or after this much WAL if that comes first.
  Seconds checkpoint_interval{};
  std::optional<double> checkpoint_wal_bytes;

  double record_bytes_per_commit = 0;  // WAL bytes, not counting page images.
  double image_bytes = kUsualImageBytes;

  // Each change hits one of `hot_pages` at random. `head_share` of the changes go to the "head", a
  // small and busy set of `head_pages`. The rest go to the "tail", which is all other hot pages.
  double pages_per_commit = 0;
  double hot_pages = 0;
  double head_pages = 0;
  double head_share = 0;
  // The share of a page's first changes after a checkpoint that log an image. A change that only
  // sets hint bits logs none.
  double image_share = 1;
  double new_pages_per_commit = 0;

  std::optional<double> data_pages;
  // The size of shared_buffers, less the pages that frequent reads keep there. Null if all pages
  // fit.
  std::optional<double> pool_pages;
  double other_misses_per_commit = 0;  // Pages that enter the pool only to be read.
  double neighbours = 0;               // Among the pages that a checkpoint writes.
  double evicted_neighbours = 0;       // Among the pages that are evicted from the pool.

  // Vacuum and bulk loads write these pages themselves, bypassing the pool.
  double bulk_pages_per_commit = 0;
  double bulk_neighbours = 0;
  double copied_pages_per_commit = 0;  // The bulk pages that are new, as those of a COPY are.

  // Disk reads of the pages that a commit changes. All other reads belong to queries.
  double waited_reads_per_commit = 0;
  double read_bytes = kPageBytes;

  // The next three are used only to predict a restart after a crash.
  std::optional<double> data_files;
  // Changes that take two WAL records for one page: a lock or a pruning, and then the update.
  double second_records_per_commit = 1;
  std::optional<double> redo_bytes_per_cpu_second;

  // The rates that a dry run gives at the captured commit rate. Comparing them with the captured
  // rates shows how well the model fits.
  std::optional<double> played_wal_bytes_per_second;
  std::optional<double> played_page_writes_per_second;

  bool is_built_in() const { return source == "built_in"; }
  double tail_pages() const { return hot_pages - head_pages; }
  // The expected number of different pages that `commits` commits change.
  double pages_changed_by(double commits) const;
};

// The expected number of `pages` that `touches` random accesses hit at least once.
double pages_hit(double touches, double pages);

DatabaseModel built_in_model();
// Adapts a model that was made under the settings `from` to the settings `to`: its checkpoint
// spacing, its pool size, and whether hint bits log images.
DatabaseModel adapted_to(DatabaseModel model, const Settings& from, const Settings& to);

}  // namespace walprobe
