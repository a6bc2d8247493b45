// The half of `UserServer` that looks at its processes.
#include <fmt/format.h>

#include "postgres/user_server.hpp"

namespace walprobe::postgres {
namespace {

// The kind of a job is worked out on the server, so that no query's text leaves it. A session that
// has been idle in its transaction for a second has been forgotten there, and is not at work. A
// worker that has just gone has no type either, so only the query's column shows a lack of
// privilege.
constexpr std::string_view kActivityQuery = R"(select string_agg(concat(pid, ',',
  case when backend_type in ('client backend', 'parallel worker') then 'session'
       when backend_type = 'walreceiver' then 'receiver'
       when backend_type = 'startup' then 'replayer'
       when backend_type like 'logical replication%worker' then 'subscriber'
       when query = '<insufficient privilege>'
         and (datid is not null and usesysid is not null or pg_is_in_recovery()) then 'hidden'
       else 'background' end, ',',
  case when backend_type = 'autovacuum worker' then 'autovacuum'
       when backend_type = 'checkpointer' then 'checkpoint'
       when application_name in ('pg_dump', 'pg_basebackup') then 'backup'
       else case lower(substring(left(query, 200) from
           '(?i)^(?:\s|/\*[^*]*\*/)*(copy|vacuum|base_backup|reindex|create (?:unique )?index)'))
         when 'copy' then 'copy' when 'vacuum' then 'vacuum' when 'base_backup' then 'backup'
         when 'reindex' then 'index_build' when 'create index' then 'index_build'
         when 'create unique index' then 'index_build' end end,
  ',', wait_event_type, ',', translate(wait_event, ',;', '  '), ',', extract(epoch from xact_start)), ';'),
  {}, extract(epoch from statement_timestamp()),
  extract(epoch from clock_timestamp() - statement_timestamp()), {}
from pg_stat_get_activity(null)
where pid <> pg_backend_pid() and wait_event_type is distinct from 'Activity' and case
  when application_name = 'walprobe' and wait_event = 'PgSleep' then false
  when backend_type like 'logical replication%' then true
  when state like 'idle in%' then state_change > now() - interval '1s'
  when state = 'disabled' then wait_event is distinct from 'ClientRead'
  else state is distinct from 'idle' end)";

// Asking who blocks a session takes all of the server's lock table, so only one queue is followed.
constexpr std::string_view kLockHolderQuery = R"((with recursive queue(pid, place) as (
  (select pid, 0 from pg_stat_get_activity(null) where wait_event_type = 'Lock' order by random() limit 1)
  union all select (pg_blocking_pids(pid))[1], place + 1 from queue where pid is not null and place < 8)
  select pid from queue where pid is not null and place > 0 order by place desc limit 1))";

// The sleep's argument makes it follow the reading of the clock.
constexpr std::string_view kNapQuery = R"((select extract(epoch from clock_timestamp() - began)
  from clock_timestamp() began, pg_sleep(0.0005 + 0 * extract(epoch from began))))";

constexpr std::string_view kTempFilesQuery =
    "(select coalesce(sum(size), 0) from pg_tablespace, pg_ls_tmpdir(oid) where spcname <> "
    "'pg_global')";

// A server that was promoted still has the positions at which its recovery ended.
constexpr std::string_view kStandbyQuery = R"(select pg_last_wal_replay_lsn() - '0/0',
  pg_last_wal_receive_lsn() - '0/0',
  (select greatest(latest_end_lsn, written_lsn) - '0/0' from pg_stat_wal_receiver where status = 'streaming'),
  extract(epoch from clock_timestamp() - pg_last_xact_replay_timestamp()),
  pg_is_wal_replay_paused() where pg_is_in_recovery())";

// replay_lag keeps its last value for a while after a replica has caught up.
constexpr std::string_view kReplicasQuery =
    "select extract(epoch from max(replay_lag)) from pg_stat_replication where replay_lsn < "
    "sent_lsn";

std::optional<Seconds> seconds_in(std::string_view text) {
  const auto number = parse_number(text);
  return number ? std::optional(Seconds(*number)) : std::nullopt;
}

}  // namespace

ServerActivity UserServer::activity() {
  const auto row =
      connection_.ask(fmt::format(kActivityQuery, saw_lock_wait_ ? kLockHolderQuery : "null",
                                  traits_.may_sleep ? kNapQuery : "null"),
                      5);
  ServerActivity activity{.lock_holder = parse_unsigned(row[1]),
                          .time = seconds_in(row[2]).value_or(0s),
                          .cost = seconds_in(row[3]).value_or(0s),
                          .nap = seconds_in(row[4])};
  saw_lock_wait_ = false;
  for (const std::string_view process : split(row[0], ';')) {
    const auto fields = split(process, ',');
    if (fields.size() < 6) continue;
    activity.backends.push_back(
        {parse_unsigned(fields[0]).value_or(0),
         from_name<Backend::Role>(fields[1]).value_or(Backend::Role::hidden),
         from_name<Job>(fields[2]), std::string(fields[3]), std::string(fields[4]),
         seconds_in(fields[5])});
    saw_lock_wait_ |= fields[3] == "Lock";
  }
  return activity;
}

ServerBacklog UserServer::backlog() {
  const auto row = connection_.ask(
      fmt::format(
          "select extract(epoch from clock_timestamp()), (select sum(temp_bytes) from "
          "pg_stat_database), {}, standby.*, (select extract(epoch from "
          "max(last_msg_receipt_time - last_msg_send_time)) from pg_stat_subscription), ({}) "
          "from (select) one left join ({}) standby on true",
          traits_.shows_temp_files ? kTempFilesQuery : "0", kReplicasQuery,
          traits_.aurora ? "select '', '', '', '', ''" : kStandbyQuery),
      10);
  return {seconds_in(row[0]).value_or(0s),
          parse_number(row[1]).value_or(0),
          parse_number(row[2]).value_or(0),
          parse_number(row[3]),
          parse_number(row[4]),
          parse_number(row[5]),
          seconds_in(row[6]),
          seconds_in(row[8]),
          seconds_in(row[9]),
          row[7] == "t"};
}

std::string UserServer::work_mem() { return connection_.ask("show work_mem", 1).front(); }

ServerPlace UserServer::place() {
  const auto row = connection_.ask(
      "select :'HOST', pid, extract(epoch from backend_start), (select setting from pg_settings "
      "where name = 'data_directory'), quote_ident(current_user) from "
      "pg_stat_get_activity(pg_backend_pid())",
      5);
  return {row[0], parse_unsigned(row[1]).value_or(0), seconds_in(row[2]).value_or(0s), row[3],
          row[4]};
}

}  // namespace walprobe::postgres
