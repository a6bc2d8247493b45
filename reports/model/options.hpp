// What a run was asked to do. The report keeps it, so that the run can be repeated.
#pragma once

#include <vector>

#include "checkpoint/schedule_parameters.hpp"
#include "reports/model/commit_pattern.hpp"

namespace walprobe {

// Low enough for a 7,200 rpm disk to keep up when idle, and fixed, so that disks can be compared.
constexpr double kDefaultRate = 250;
constexpr std::uint64_t kSmallCommitBytes = 512;
// What a commit logs just after a checkpoint, when it carries full-page images.
constexpr std::uint64_t kLargeCommitBytes = 12 * kKiB;

constexpr std::uint64_t kLeastScratchBytes = 8 * kMiB;

// The only part of a raw device that a run may overwrite.
struct ErasedRegion {
  std::uint64_t offset_bytes = 0;
  std::uint64_t length_bytes = 0;
};

// "64 MiB from offset 1 MiB"
std::string describe(ErasedRegion region);

struct RunOptions {
  std::string directory;
  std::optional<std::string> data_directory;
  std::vector<std::string> probes;
  // Those asked for by name, and not through `default` or `all`.
  std::vector<std::string> named_probes;
  Seconds time{};
  std::vector<unsigned> clients{1, 8};
  std::vector<std::uint64_t> commit_bytes;  // Empty for the defaults.
  double rate = kDefaultRate;
  std::optional<double> rpm;
  Seconds stall_timeout{60};
  std::uint64_t max_size_bytes = kGiB;
  std::optional<std::uint64_t> max_write_bytes;
  bool allow_live = false;
  ScheduleParameters schedule;
  std::optional<std::string> erase;  // The raw device, named again.
  std::optional<std::string> pg_bindir;
  std::optional<std::string> user;
  std::optional<std::string> settings_from;
  Micros target_p99 = 20ms;
  std::optional<std::string> workload;
  std::vector<std::string> fixed_settings;  // Those given with -c. No change to them is searched.
  // From the limits of the run.
  std::optional<double> min_headroom;
  std::optional<Seconds> max_recovery;
};

// Each client count with each commit size. By default: small commits, and large ones as well at the
// highest count.
std::vector<CommitPattern> workloads_of(const RunOptions& options);
// For probes that run a single workload: the most clients, with the first commit size.
CommitPattern busiest_workload(const RunOptions& options);

// The WAL's, and then --data-dir if that was given.
std::vector<std::string> directories_of(const RunOptions& options);

}  // namespace walprobe
