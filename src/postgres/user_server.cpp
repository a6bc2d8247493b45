#include "postgres/user_server.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/names.hpp"
#include "os/process.hpp"
#include "os/programs.hpp"
#include "postgres/installation.hpp"

namespace walprobe::postgres {
namespace {

constexpr unsigned kOldestCaptured = 13;
constexpr auto kCapturedSettings =
    names("checkpoint_timeout", "checkpoint_completion_target", "checkpoint_flush_after",
          "commit_delay", "commit_siblings", "full_page_writes", "max_wal_size", "shared_buffers",
          "synchronous_commit", "track_io_timing", "wal_buffers", "wal_segment_size");

std::string find_psql(const std::optional<std::string>& bindir) {
  if (const auto on_path = bindir ? std::nullopt : os::find_program("psql")) return *on_path;
  for (const std::string& place : bindir ? std::vector{*bindir} : likely_bindirs({"psql"})) {
    if (os::is_program(place + "/psql")) return os::resolve_path(place).value_or(place) + "/psql";
  }
  throw MeasureError(
      "psql was not found; install PostgreSQL's client (apt install postgresql-client), or name "
      "its directory with --pg-bindir");
}

// Pages written by checkpoints, by the background writer and by backends; time in their syncs; and
// when these were reset.
std::string writes_query(unsigned major) {
  const std::string backends =
      "(select sum(writes) from pg_stat_io where object = 'relation' and backend_type not in "
      "('checkpointer', 'background writer'))";
  const std::string io_reset = "(select max(stats_reset) from pg_stat_io)";
  if (major >= 17) {
    return fmt::format(
        "select c.buffers_written, b.buffers_clean, {}, c.sync_time, concat(c.stats_reset, "
        "b.stats_reset, {}) from pg_stat_checkpointer c, pg_stat_bgwriter b",
        backends, io_reset);
  }
  return fmt::format(
      "select buffers_checkpoint, buffers_clean, {}, checkpoint_sync_time, concat(stats_reset, {}) "
      "from pg_stat_bgwriter",
      major == 16 ? backends : "buffers_backend", major == 16 ? io_reset : "''");
}

// One statement, so that all of it is from one moment.
std::string sample_query(unsigned major, bool with_control_file) {
  return fmt::format(
      "select * from (select extract(epoch from clock_timestamp()), pg_is_in_recovery(), "
      "pg_postmaster_start_time(), pg_snapshot_xmax(pg_current_snapshot()), "
      "case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end - "
      "'0/0') a, "
      "(select sum(numbackends), sum(xact_commit), sum(tup_updated + tup_deleted), sum(blks_read), "
      "sum(blk_read_time), max(stats_reset) from pg_stat_database) b, ({}) c, ({}) d, ({}) e",
      writes_query(major),
      major >= 14 ? "select wal_bytes, wal_records, wal_fpi, stats_reset from pg_stat_wal"
                  : "select '', '', '', ''",
      with_control_file ? "select extract(epoch from checkpoint_time), redo_lsn - '0/0' from "
                          "pg_control_checkpoint()"
                        : "select '', ''");
}

ServerSample parse_sample(const std::vector<std::string>& row, unsigned major) {
  constexpr std::size_t kColumns = 22;
  if (row.size() != kColumns)
    throw MeasureError("psql returned an unexpected number of columns for the statistics query");
  const auto number = [&](std::size_t at) { return parse_number(row[at]).value_or(0); };
  ServerSample sample{.time = Seconds(number(0)),
                      .era = row[1] + row[2] + row[10] + row[15] + row[19],
                      .major = major,
                      .standby = row[1] == "t",
                      .connections = number(5) - 1,
                      .transaction_ids = number(3),
                      .commits = number(6),
                      .rows_changed = number(7),
                      .wal_position = number(4),
                      .reads = number(8),
                      .read_milliseconds = number(9),
                      .checkpoint_writes = number(11),
                      .background_writes = number(12),
                      .backend_writes = number(13),
                      .sync_milliseconds = number(14),
                      .redo_position = parse_number(row[21])};
  if (sample.redo_position) sample.checkpoint_started = Seconds(number(20));
  // A standby counts only the WAL that it makes itself, which is none.
  if (sample.standby) return sample;
  sample.wal_bytes = parse_number(row[16]);
  sample.wal_records = parse_number(row[17]);
  sample.images = parse_number(row[18]);
  return sample;
}

}  // namespace

UserServer::UserServer(std::string_view conninfo, const std::optional<std::string>& bindir)
    : conninfo_(split_off_password(conninfo)), psql_(find_psql(bindir)) {
  std::string sql = "select current_setting('server_version_num')::int / 10000";
  for (const std::string_view name : kCapturedSettings)
    sql += fmt::format(", current_setting('{}')", name);
  const std::vector<std::string> row = ask(sql);
  major_ = static_cast<unsigned>(parse_unsigned(row.front()).value_or(0));
  if (major_ < kOldestCaptured || row.size() != kCapturedSettings.size() + 1) {
    throw UsageError(
        fmt::format("the server has version {}, and --dbname needs PostgreSQL {} or later", major_,
                    kOldestCaptured),
        "use `walprobe capture --log` on its log");
  }
  for (std::size_t at = 0; at < kCapturedSettings.size(); ++at)
    settings_.emplace(kCapturedSettings.at(at), row[at + 1]);
  // Some managed services revoke this privilege.
  reads_control_file_ =
      ask("select has_function_privilege('pg_control_checkpoint()', 'execute')").front() == "t";
}

std::vector<std::string> UserServer::ask(const std::string& sql) const {
  os::Launch launch{
      .arguments = {psql_, "--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only",
                    "--command", sql, "--dbname", conninfo_.without_password},
      .directory = ".",
      .environment = {"LC_ALL=C"}};
  if (conninfo_.password) launch.environment.push_back("PGPASSWORD=" + *conninfo_.password);
  for (const auto& [name, value] :
       {std::pair{"PGAPPNAME", "=walprobe"}, {"PGCONNECT_TIMEOUT", "=10"}}) {
    if (std::getenv(name) == nullptr) launch.environment.push_back(std::string(name) + value);
  }
  const os::Process psql(launch);
  if (psql.wait(30s) != 0)
    throw MeasureError("could not read the server's statistics: " +
                       os::last_lines(psql.errors(), 2));
  const std::string output = psql.output();
  const auto columns = split(trim(output), '|');
  return {columns.begin(), columns.end()};
}

ServerSample UserServer::sample() {
  return parse_sample(ask(sample_query(major_, reads_control_file_)), major_);
}

}  // namespace walprobe::postgres
