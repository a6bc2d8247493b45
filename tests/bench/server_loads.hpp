// The loads that the benchmarks put on a real server, and the disks that they put it on.
#pragma once

#include "tests/lab/real_server.hpp"

namespace walprobe::testing {

// What `pgbench -N` does.
constexpr const char* kSimpleUpdate = R"(\set aid random(1, 100000 * :scale)
\set delta random(-5000, 5000)
begin;
update pgbench_accounts set abalance = abalance + :delta where aid = :aid;
select abalance from pgbench_accounts where aid = :aid;
insert into pgbench_history (tid, bid, aid, delta, mtime) values (1, 1, :aid, :delta, now());
end;
)";

// At scale 200 it is the built-in workload.
inline ServerLoad in_memory_load(unsigned scale = 40) {
  return {.name = "`pgbench -N` in memory",
          .script = kSimpleUpdate,
          .rate = 300,
          .clients = 16,
          .scale = scale,
          .fill_factor = 90,
          .set_up = {"create extension pg_prewarm",
                     "select pg_prewarm('pgbench_accounts'), pg_prewarm('pgbench_accounts_pkey')"},
          .shared_buffers_bytes = 20 * kMiB * scale,
          .disk_bytes = 2816 * kMiB + 20 * kMiB * scale};
}

inline ServerLoad hot_rows_load() {
  return {
      .name = "Updates of 50,000 rows",
      .script = "\\set id random(1, 50000)\nupdate hot set n = n + 1 where id = :id;",
      .clients = 4,
      .scale = 20,
      .set_up = {
          "create table hot (id int primary key, n int, filler char(100)) with (fillfactor = 70)",
          "insert into hot select id, 0, '' from generate_series(1, 50000) id"}};
}

inline ServerLoad wide_inserts_load() {
  return {
      .name = "Inserts of 6 kB",
      .script = "insert into wide values (repeat('x', 6000));",
      .clients = 4,
      .set_up = {"create table wide (body text)", "alter table wide alter body set storage plain"}};
}

inline ServerLoad bulk_load() {
  return {.name = "COPY of 3 MB/s, beside short commits",
          .script = "insert into notes values (1);",
          .rate = 50,
          .clients = 4,
          .set_up = {"create table bulk (body text)", "create table notes (id int)"},
          .copied_bytes_per_second = 3e6};
}

inline ServerLoad tpcb_load() { return {.name = "TPC-B, 6 times shared_buffers", .scale = 50}; }

inline ServerLoad beyond_memory_load() {
  return {.name = "`pgbench -N`, 3 times its memory",
          .script = kSimpleUpdate,
          .rate = 150,
          .scale = 50,
          .shared_buffers_bytes = 64 * kMiB,
          .memory_bytes = 250 * kMiB};
}

inline ServerLoad skewed_load() {
  return {.name = "Zipf-skewed updates",
          .script =
              "\\set aid 1 + permute(random_zipfian(0, 100000 * :scale - 1, 1.01), 100000 * "
              ":scale, 7)\n"
              "update pgbench_accounts set abalance = abalance + 1 where aid = :aid;",
          .scale = 70,
          .fill_factor = 90};
}

inline ServerLoad random_key_load() {
  return {.name = "Inserts with a random key",
          .script = "insert into events values (gen_random_uuid(), repeat('x', 200));",
          .set_up = {
              "create table events (id uuid primary key, body text)",
              "insert into events select gen_random_uuid(), '' from generate_series(1, 5000000)"}};
}

inline ServerLoad mostly_reads_load() {
  return {.name = "95% reads",
          .script = R"(\set aid random(1, 100000 * :scale)
\if random(1, 20) = 1
update pgbench_accounts set abalance = abalance + 1 where aid = :aid;
\else
select abalance from pgbench_accounts where aid = :aid;
\endif
)",
          .rate = 400,
          .scale = 50,
          .shared_buffers_bytes = 64 * kMiB,
          .memory_bytes = 250 * kMiB};
}

inline ServerLoad many_tables_load() {
  return {.name = "`pgbench -N` beside 50,000 tables",
          .script = kSimpleUpdate,
          .scale = 20,
          .empty_tables = 50'000};
}

struct NamedDisk {
  std::string name;
  lab::Model model;
};

inline NamedDisk of_iops(double operations) {
  return {format_number(operations) + " IOPS", volume_of_iops(operations)};
}
inline NamedDisk of_mib(double mib) {
  return {format_number(mib) + " MiB/s", volume_of_bytes(mib * kMiB)};
}
inline NamedDisk costly_ssd() { return {"SSD, 5 ms flush", ssd_with_flush_of(5ms)}; }

inline ServerLoad vacuum_load() {
  return {.name = "`pgbench -N` beside a vacuum",
          .script = kSimpleUpdate,
          .rate = 150,
          .scale = 30,
          .set_up = {"create table old (id int, filler char(200)) with (autovacuum_enabled = off)",
                     "insert into old select id, '' from generate_series(1, 3000000) id"},
          .vacuum_cost_limit = 100};
}

}  // namespace walprobe::testing
