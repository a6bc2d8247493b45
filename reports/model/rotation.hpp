// The result of the `rotation` probe.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

// Commits of one client through one kind of log.
struct RotationLog {
  Rate commits;
  Latency latency;
};

struct RotationResult {
  Outcome outcome;
  std::optional<double> rpm;
  std::optional<std::uint64_t> track_bytes;
  std::optional<Micros> period;
  std::optional<Micros> base_write;
  std::optional<Micros> lead;
  std::optional<std::uint64_t> log_bytes;
  std::optional<std::uint64_t> commit_bytes;

  RotationLog sequential;  // In segment files, as PostgreSQL writes it.
  RotationLog timed;
  RotationLog crowded;  // Timed, with `crowded_share` of the blocks in use.
  std::optional<double> crowded_share;

  void fields(auto& field) {
    outcome.fields(field);
    field("rpm", rpm);
    field("track_bytes", track_bytes);
    field("period_us", period);
    field("base_write_us", base_write);
    field("lead_us", lead);
    field("log_bytes", log_bytes);
    field("commit_bytes", commit_bytes);
    field("sequential_commits_per_second", sequential.commits.per_second);
    field("sequential_rounds", sequential.commits.rounds);
    field("sequential_ci95", sequential.commits.ci95);
    field("sequential_latency_us", sequential.latency);
    field("timed_commits_per_second", timed.commits.per_second);
    field("timed_rounds", timed.commits.rounds);
    field("timed_ci95", timed.commits.ci95);
    field("timed_latency_us", timed.latency);
    field("crowded_share", crowded_share);
    field("crowded_commits_per_second", crowded.commits.per_second);
    field("crowded_rounds", crowded.commits.rounds);
    field("crowded_ci95", crowded.commits.ci95);
    field("crowded_latency_us", crowded.latency);
  }
};

}  // namespace walprobe
