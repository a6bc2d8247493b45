#include "postgres/workloads.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace walprobe::postgres {
namespace {

constexpr std::uint64_t kNoiseBytes = 256 * kKiB;
// Headers of the message record, and the commit record.
constexpr std::uint64_t kMessageOverheadBytes = 96;
// The record of an update that stays on its page.
constexpr std::uint64_t kUpdateRecordBytes = 72;
// Eight rows of this width reach the fill factor, and leave room for a new version.
constexpr std::uint64_t kRowsPerPage = 8;
constexpr std::uint64_t kFillerBytes = 840;

// The planner computes noise() once for each session, and each commit takes a random stretch.
std::string random_bytes(std::uint64_t count) {
  return fmt::format("substring(noise({}) from 1 + (random() * {})::int for {})",
                     kNoiseBytes + count, kNoiseBytes - 1, count);
}

// A transactional message takes a transaction id, so its commit waits for the flush like any other.
std::string emit_message(std::uint64_t commit_bytes, std::uint64_t overhead) {
  return fmt::format("pg_logical_emit_message(true, 'w', {})",
                     random_bytes(commit_bytes - std::min(commit_bytes, overhead)));
}

std::string loop_until(Seconds time, std::uint64_t steps, const std::string& body) {
  return fmt::format(
      "do $$ begin for step in 0 .. {} loop {}; "
      "exit when clock_timestamp() > statement_timestamp() + interval '{:.3f} s'; end loop; end $$",
      steps - 1, body, time.count());
}

}  // namespace

void define_functions(Cluster& cluster) {
  cluster.query(
      {"create function noise(bytes int) returns bytea immutable language sql as "
       "$$ select string_agg(sha512(int4send(i)), '') from generate_series(0, bytes / 64) i $$"});
}

void warm_up_segments(Cluster& cluster, Seconds time) {
  const Settings& settings = cluster.plan().settings;
  const std::uint64_t segments = settings.max_wal_bytes / settings.wal_segment_bytes;
  // Under open_* the rest of a switched segment would go out as a sync for each page.
  cluster.reconfigure({{"wal_sync_method", "fdatasync"}});
  cluster.query({loop_until(time, segments, "perform " + emit_message(0, 0) + ", pg_switch_wal()"),
                 "checkpoint"});
}

std::string commit_script(std::uint64_t commit_bytes) {
  return fmt::format("select {};\n", emit_message(commit_bytes, kMessageOverheadBytes));
}

std::uint64_t fill_table(Cluster& cluster, std::uint64_t pages, Seconds time) {
  constexpr std::uint64_t kPagesPerStep = 128;
  const std::string insert = fmt::format(
      "insert into rows select id, 0, {0} from generate_series(step * {1}, step * {1} + {1} - 1) "
      "id",
      random_bytes(kFillerBytes), kPagesPerStep * kRowsPerPage);
  const std::string rows = cluster.query(
      {"drop table if exists rows",
       "create table rows (id int primary key, version int, filler bytea) with (fillfactor = 88)",
       loop_until(time, std::max<std::uint64_t>(pages / kPagesPerStep, 1), insert), "analyze rows",
       "select count(*) from rows"});
  return parse_unsigned(rows).value_or(0) / kRowsPerPage;
}

void dirty_table(Cluster& cluster, std::uint64_t pages) {
  cluster.query(
      {"checkpoint",
       fmt::format("update rows set version = version + 1 where id = any (array(select page * {} "
                   "from generate_series(0, {}) page where hashint4(page) > 0))",
                   kRowsPerPage, pages - 1)});
}

std::string update_script(std::uint64_t pages, std::uint64_t commit_bytes) {
  return fmt::format(
      "\\set id random(0, {})\nupdate rows set version = version + 1 where id = :id returning "
      "{};\n",
      pages * kRowsPerPage - 1,
      emit_message(commit_bytes, kMessageOverheadBytes + kUpdateRecordBytes));
}

}  // namespace walprobe::postgres
