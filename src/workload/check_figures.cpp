#include <fmt/format.h>

#include <algorithm>

#include "workload/fit.hpp"

namespace walprobe::workload {

bool has_too_little_wal(const Capture& capture) {
  const WorkloadRates& peak = capture.peak;
  return peak.wal_bytes && peak.commits && *peak.wal_bytes < kLeastCommitBytes * *peak.commits;
}

void check_figures(const Capture& capture, const std::string& source) {
  constexpr double kMostClients = 1024;
  constexpr double kMostPages = 1e7;
  const WorkloadRates& peak = capture.peak;
  if (!peak.commits) {
    throw UsageError(source + " has no commits_per_second",
                     capture.source == WorkloadSource::log
                         ? "a log does not show commits: add that key, or capture again with --rate"
                         : "add that key, with the write transactions per second at your peak");
  }
  if (!peak.wal_bytes && !peak.page_writes)
    throw UsageError(source + " has neither wal_bytes_per_second nor page_writes_per_second",
                     "add at least one of these keys");
  const auto within = [&](const char* key, std::optional<double> value, double least, double most) {
    if (!value || (*value >= least && *value <= most)) return;
    throw UsageError(
        fmt::format("{}: {} is {}, which is out of range", source, key, *value),
        fmt::format("give a number from {} to {}", format_number(least), format_number(most)));
  };
  within("commits_per_second", peak.commits, 0.001, 1e7);
  within("wal_bytes_per_second", peak.wal_bytes,
         capture.source == WorkloadSource::log ? 0 : kLeastCommitBytes * *peak.commits, 1e11);
  within("page_writes_per_second", peak.page_writes, 0, kMostPages);
  within("page_reads_per_second", peak.page_reads, 0, kMostPages);
  within("images_per_second", peak.images, 0, kMostPages);
  within("wal_records_per_second", peak.wal_records, 0, 1e9);
  within("rows_changed_per_second", peak.rows_changed, 0, 1e9);
  within("rows_inserted_per_second", peak.rows_inserted, 0, 1e9);
  within("bgwriter_writes_per_second", peak.bgwriter_writes, 0, kMostPages);
  within("backend_writes_per_second", peak.backend_writes, 0, kMostPages);
  within("new_pages_per_second", peak.new_pages, 0, kMostPages);
  within("buffer_misses_per_second", peak.buffer_misses, 0, 1e9);
  within("least_page_reads_per_second", peak.least_page_reads, 0, kMostPages);
  within("read_bytes_per_second", peak.read_bytes, 0, 1e11);
  within("clients", capture.clients, 1, kMostClients);
  within("server_major", capture.server_major, 9, 99);
  within("data_bytes", capture.data_bytes, kPageBytes, 1e16);
  within("data_files", capture.data_files, 1, 1e9);
  within("redo_bytes_per_cpu_second", capture.redo_bytes_per_cpu_second, 1e3, 1e12);
  within("steady_neighbours", capture.steady_neighbours, 0, 1);
  within("burst_neighbours", capture.burst_neighbours, 0, 1);
  for (const double images : capture.image_curve)
    within("images_per_second_by_tenth", images, 0, 1e9);
  if (capture.checkpoint_interval)
    within("checkpoint_interval_seconds", capture.checkpoint_interval->count(), 1, 86400);
}

}  // namespace walprobe::workload
