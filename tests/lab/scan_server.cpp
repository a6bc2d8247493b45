#include "tests/lab/scan_server.hpp"

#include <fmt/format.h>

#include "os/clock.hpp"
#include "postgres/pgbench.hpp"
#include "stats/histogram.hpp"

namespace walprobe::testing {
namespace {

// One row to a page, and several times what shared_buffers holds.
constexpr unsigned kScannedTablePages = 120'000;
constexpr unsigned kScanKeys = 1200;

}  // namespace

ScanServer::ScanServer(const postgres::Installation& installation)
    : disk_("instant", {.bytes = 2560 * kMiB}) {
  disk_.make_resident();
  postgres::ClusterPlan plan = test_cluster_plan(disk_.path());
  plan.installation = installation;
  plan.connections = 8;
  plan.settings.checkpoint_timeout = 1h;
  postgres::Cluster& cluster = cluster_.emplace(plan, parent_, parent_);
  cluster.query({"create table big (key int, pad text) with (fillfactor = 10)",
                 fmt::format("insert into big select floor(random() * {}), repeat('x', 500) from "
                             "generate_series(1, {})",
                             kScanKeys, kScannedTablePages),
                 "create index on big (key)", "create table events (number int)",
                 "vacuum (freeze, analyze) big", "checkpoint"});
  table_ =
      Path(cluster.data_directory().path()) / cluster.query({"select pg_relation_filepath('big')"});
  const std::string rows = cluster.query(
      {"select name, boot_val from pg_settings where name in ('effective_io_concurrency', "
       "'maintenance_io_concurrency', 'io_workers', 'io_method')"});
  for (const std::string_view row : split(rows, '\n'))
    defaults_.emplace(split(row, '|').front(), split(row, '|').back());
}

// With a restart, which io_method needs, and which empties shared_buffers.
void ScanServer::configure(const postgres::Configuration& changes) {
  disk_.set_model(lab::preset("instant"));
  cluster_->reconfigure(defaults_);
  cluster_->reconfigure(changes);
  cluster_->query({"checkpoint"});
  cluster_->crash_and_restart([] {});
  disk_.settle();
}

ScanServer::Scan ScanServer::scan(unsigned pages) {
  const unsigned keys = std::max(pages * kScanKeys / kScannedTablePages, 1U);
  if (next_key_ + keys > kScanKeys) next_key_ = 0;
  os::PosixDirectory(table_.parent_path()).open(table_.filename(), {})->drop_cache();
  const std::string row =
      cluster_->query({"set enable_seqscan = off", "set enable_indexscan = off",
                       "set max_parallel_workers_per_gather = 0",
                       fmt::format("select count(pad), extract(epoch from clock_timestamp() - "
                                   "statement_timestamp()) from big where key between {} and {}",
                                   next_key_, next_key_ + keys - 1)});
  next_key_ += keys;
  return {parse_number(split(row, '|').front()).value(),
          Seconds(parse_number(split(row, '|').back()).value())};
}

ScanTrial ScanServer::try_settings(const lab::Model& model, const postgres::Configuration& changes,
                                   unsigned pages, Seconds time) {
  configure(changes);
  postgres::Pgbench pgbench(*cluster_, {"insert into events values (1)", 8, 200, 2ULL * ++trials_});
  scan(1);
  disk_.set_model(model);
  const auto scan_for = [&](Seconds length) {
    Scan all;
    while (all.time < length) {
      const Scan one = scan(pages);
      all = {all.pages + one.pages, all.time + one.time};
    }
    return all;
  };
  // This spends what a capped volume has saved up.
  if (model.burst_operations > 0) scan_for(1500ms);
  const Nanos from = os::wall_time();
  const Scan scans = scan_for(time);
  const Nanos until = os::wall_time();
  disk_.set_model(lab::preset("instant"));
  pgbench.run_for(500ms);  // For the commits that had fallen behind.
  stats::Histogram latency;
  pgbench.finish([&](const postgres::Transaction& done) {
    if (done.start() >= from && done.start() < until) latency.record(done.latency);
  });
  return {scans.pages / scans.time.count(), latency.percentile(0.99).value()};
}

}  // namespace walprobe::testing
