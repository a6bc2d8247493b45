#include "postgres/statistics.hpp"

#include <fmt/core.h>

#include "postgres/checkpoint_line.hpp"

namespace walprobe::postgres {
namespace {

std::string counters_query(unsigned major) {
  const char* calls =
      major >= 18 ? "sum(writes), sum(fsyncs), sum(write_time + fsync_time) from pg_stat_io "
                    "where object = 'wal' and context = 'normal'"
                  : "wal_write, wal_sync, wal_write_time + wal_sync_time from pg_stat_wal";
  const char* checkpoints =
      major >= 17 ? "num_timed + num_requested, buffers_written from pg_stat_checkpointer"
                  : "checkpoints_timed + checkpoints_req, buffers_checkpoint from pg_stat_bgwriter";
  return fmt::format(
      "select * from (select wal_records, wal_fpi, wal_bytes, wal_buffers_full from pg_stat_wal) "
      "a, "
      "(select {}) b, (select {}) c",
      calls, checkpoints);
}

std::vector<double> query_numbers(Cluster& cluster, const std::string& sql, std::size_t count) {
  const std::string answer = cluster.query({sql});
  std::vector<double> numbers;
  for (const std::string_view column : split(answer, '|')) {
    if (const auto number = parse_number(column)) numbers.push_back(*number);
  }
  if (numbers.size() != count)
    cluster.fail(fmt::format("the server gave the unexpected answer '{}' to: {}", answer, sql));
  return numbers;
}

}  // namespace

ServerCounters read_counters(Cluster& cluster) {
  const unsigned major = cluster.plan().installation.major;
  // PostgreSQL 14 has a collector process, whose figures may be half a second old.
  if (major < 15) cluster.query({"select pg_sleep(0.6)"});
  const std::vector<double> row = query_numbers(cluster, counters_query(major), 9);
  const auto count = [&](std::size_t column) { return static_cast<std::uint64_t>(row[column]); };
  return {.wal_records = count(0),
          .full_page_images = count(1),
          .wal_bytes = count(2),
          .wal_buffers_full = count(3),
          .wal_writes = count(4),
          .wal_syncs = count(5),
          .wal_io_time = std::chrono::duration<double, std::milli>(row[6]),
          .checkpoints = count(7),
          .checkpoint_pages = count(8)};
}

std::uint64_t wal_position(Cluster& cluster) {
  return static_cast<std::uint64_t>(
      query_numbers(cluster, "select pg_current_wal_insert_lsn() - '0/0'", 1).front());
}

std::optional<CheckpointFigures> parse_checkpoint(std::string_view log) {
  const std::size_t start = log.find("checkpoint complete: ");
  if (start == std::string_view::npos) return std::nullopt;
  const auto line = read_completion(squeezed(log.substr(start, log.find('\n', start) - start)));
  if (!line || !line->files || !line->slowest_file) return std::nullopt;
  return CheckpointFigures{.write = line->write,
                           .sync = line->sync,
                           .longest_fsync = *line->slowest_file,
                           .pages_written = line->pages,
                           .bytes_written = line->pages * kPageBytes,
                           .files_synced = static_cast<std::uint64_t>(*line->files)};
}

}  // namespace walprobe::postgres
