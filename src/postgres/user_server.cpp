#include "postgres/user_server.hpp"

#include <fmt/format.h>

#include "os/clock.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::postgres {
namespace {

constexpr unsigned kOldestCaptured = 13;

std::vector<std::string_view> captured_settings(unsigned major) {
  std::vector<std::string_view> captured;
  for (const SettingRow& row : setting_table()) {
    if (row.is(SettingRow::kCaptured) && row.exists_in(major)) captured.push_back(row.name);
  }
  return captured;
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

// Buffers allocated, flushes of the WAL, and the sessions' time at work. Under the open_* methods a
// flush is a write with no sync.
std::string work_query(const ServerTraits& server) {
  if (server.aurora) return "select '', '', ''";
  const char* flushes =
      server.major >= 18 ? "(select coalesce(nullif(sum(fsyncs), 0), sum(writes)) from pg_stat_io "
                           "where object = 'wal' and context = 'normal')"
                         : "(select coalesce(nullif(wal_sync, 0), wal_write) from pg_stat_wal)";
  return server.major < 14 ? "select buffers_alloc, '', '' from pg_stat_bgwriter"
                           : fmt::format(
                                 "select buffers_alloc, {}, (select sum(active_time) from "
                                 "pg_stat_database) from pg_stat_bgwriter",
                                 flushes);
}

// Null if a hundredth of the changes were in databases whose size this role may not ask.
constexpr const char* kSizeQuery =
    "select case when sum(changes) filter (where not visible) > sum(changes) / 100 then null else "
    "sum(case when visible then pg_database_size(datid) end) end from (select datid, "
    "tup_inserted + tup_updated + tup_deleted as changes, "
    "has_database_privilege(datid, 'connect') or pg_has_role('pg_read_all_stats', 'usage') "
    "as visible from pg_stat_database where datid <> 0) d";

// A table that has rows has two maps beside it, and a file for each further gigabyte. The other
// databases count as empty ones.
constexpr const char* kFilesQuery =
    "select case when sum(tup_inserted + tup_updated + tup_deleted) filter (where datname = "
    "current_database()) >= sum(tup_inserted + tup_updated + tup_deleted) / 2 then "
    "300 * count(*) + (select sum(1 + relpages / 131072 + case when relkind <> 'i' and relpages > "
    "0 "
    "then 2 else 0 end) from pg_class where relfilenode <> 0) end "
    "from pg_stat_database where datname !~ '^template[01]$'";

// One statement, so that all of it is from one moment.
std::string sample_query(const ServerTraits& server) {
  return fmt::format(
      "select * from (select extract(epoch from clock_timestamp()), pg_is_in_recovery(), "
      "pg_postmaster_start_time(), pg_snapshot_xmax(pg_current_snapshot()), {}) a, "
      "(select sum(numbackends), sum(xact_commit), sum(tup_updated + tup_deleted), sum(blks_read), "
      "sum(blk_read_time), max(stats_reset) from pg_stat_database) b, ({}) c, ({}) d, ({}) e, ({}) "
      "f, (select sum(tup_inserted) from pg_stat_database) g",
      server.aurora ? "''"
                    : "case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else "
                      "pg_current_wal_lsn() end - '0/0'",
      server.aurora ? "select '', '', '', '', ''" : writes_query(server.major),
      server.major >= 14 && !server.aurora
          ? "select wal_bytes, wal_records, wal_fpi, stats_reset from pg_stat_wal"
          : "select '', '', '', ''",
      server.shows_control_file
          ? "select extract(epoch from checkpoint_time), redo_lsn - '0/0' from "
            "pg_control_checkpoint()"
          : "select '', ''",
      work_query(server));
}

constexpr std::size_t kSampleColumns = 26;

ServerSample parse_sample(const std::vector<std::string>& row, unsigned major) {
  const auto number = [&](std::size_t at) { return parse_number(row[at]).value_or(0); };
  ServerSample sample{.time = Seconds(number(0)),
                      .era = row[1] + row[2] + row[10] + row[15] + row[19],
                      .major = major,
                      .standby = row[1] == "t",
                      .connections = number(5) - 1,
                      .transaction_ids = number(3),
                      .commits = number(6),
                      .rows_changed = number(7),
                      .rows_inserted = number(25),
                      .wal_position = number(4),
                      .reads = number(8),
                      .read_milliseconds = number(9),
                      .checkpoint_writes = number(11),
                      .background_writes = number(12),
                      .backend_writes = number(13),
                      .sync_milliseconds = number(14),
                      .allocations = number(22),
                      .redo_position = parse_number(row[21])};
  if (sample.redo_position) sample.checkpoint_started = Seconds(number(20));
  // A standby counts only the WAL that it makes itself, which is none.
  if (sample.standby) return sample;
  sample.wal_bytes = parse_number(row[16]);
  sample.wal_records = parse_number(row[17]);
  sample.images = parse_number(row[18]);
  sample.wal_flushes = parse_number(row[23]);
  sample.active_milliseconds = parse_number(row[24]);
  return sample;
}

}  // namespace

UserServer::UserServer(const Address& address) : connection_(address) {
  const std::string version = connection_.ask("show server_version_num", 1).front();
  traits_.major = static_cast<unsigned>(parse_unsigned(version).value_or(0) / 10000);
  if (traits_.major < kOldestCaptured) {
    throw UsageError(
        fmt::format("the server has version {}, and --dbname needs PostgreSQL {} or later",
                    traits_.major, kOldestCaptured),
        "use --log on its log");
  }
  // Aurora does not always list its own function. Some managed services revoke the control file's.
  std::string sql =
      "select to_regproc('aurora_version') is not null or exists (select from pg_settings where "
      "name = 'rds.extensions' and setting ~ 'aurora_stat_utils'), "
      "has_function_privilege('pg_control_checkpoint()', 'execute'), "
      "(select array_to_string(array_remove(array_remove(enumvals, 'on'), 'off'), ' ') "
      "from pg_settings where name = 'wal_compression'), "
      "has_function_privilege('pg_ls_tmpdir(oid)', 'execute'), "
      "has_function_privilege('pg_sleep(float8)', 'execute')";
  const std::vector<std::string_view> captured = captured_settings(traits_.major);
  for (const std::string_view name : captured)
    sql += fmt::format(", current_setting('{}', true)", name);
  const std::vector<std::string> row = connection_.ask(sql, 5 + captured.size());
  traits_.aurora = row[0] == "t";
  traits_.shows_control_file = row[1] == "t" && !traits_.aurora;
  traits_.shows_temp_files = row[3] == "t" && !traits_.aurora;
  traits_.may_sleep = row[4] == "t";
  for (const std::string_view method : words(row[2]))
    traits_.wal_compression_methods.emplace_back(method);
  for (std::size_t at = 0; at < captured.size(); ++at) {
    if (!row[at + 5].empty()) settings_.emplace(captured.at(at), row[at + 5]);
  }
}

ServerSample UserServer::sample() {
  return parse_sample(connection_.ask(sample_query(traits_), kSampleColumns), traits_.major);
}

// With very many files it can outlast a timeout. The capture does without, and does not ask again.
std::optional<double> UserServer::ask_about_files(const char* sql) {
  if (!answers_about_files_) return std::nullopt;
  try {
    return parse_number(connection_.ask(sql, 1).front());
  } catch (const MeasureError&) {
    answers_about_files_ = false;
    return std::nullopt;
  }
}

std::optional<double> UserServer::data_files() { return ask_about_files(kFilesQuery); }

std::optional<double> UserServer::data_bytes() {
  // The server looks at every file for this, so it is given a hundredth of the time at most.
  os::Clock& clock = os::system_clock();
  const Nanos began = clock.now();
  if (began < next_size_) return std::nullopt;
  const auto bytes = ask_about_files(kSizeQuery);
  next_size_ = began + 100 * (clock.now() - began);
  return bytes;
}

}  // namespace walprobe::postgres
