// The max_wal_size that `capture` advises, on a real server.
#include <fmt/format.h>

#include "postgres/workloads.hpp"
#include "tests/lab/real_server.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the advised max_wal_size forces no checkpoint", "[workload][wal_size]") {
  const TempDirectory directory;
  const os::PosixDirectory parent(directory.path());
  postgres::ClusterPlan plan = test_cluster_plan(directory.path());
  plan.connections = 4;
  plan.settings.max_wal_bytes = 256 * kMiB;
  plan.settings.checkpoint_timeout = 30s;
  postgres::Cluster cluster(plan, parent, parent);
  postgres::define_functions(cluster);
  const postgres::Pgbench pgbench(cluster, {postgres::commit_script(56 * kKiB), 4, 500});
  const WorkloadFile before = captured({"--dbname", conninfo_of(cluster), "--time", "20s"});
  const std::string advised = before.settings.at(0).value;
  cluster.reconfigure({{"max_wal_size", advised}});
  cluster.query({"checkpoint"});
  const std::size_t log_start = cluster.log().size();
  pgbench.run_for(62s);
  const CheckpointHistory after =
      captured({"--log", "-"}, cluster.log().substr(log_start)).checkpoints.value();
  print_result(fmt::format("Checkpoints forced by {} of WAL a second",
                           format_size(static_cast<std::uint64_t>(before.peak.wal_bytes.value()))),
               fmt::format("{} in 20 s at 256MB; {} in 62 s at the advised {}",
                           before.checkpoints->forced_by_wal, after.forced_by_wal, advised),
               "none", before.checkpoints->forced_by_wal > 0 && after.forced_by_wal == 0);
}

}  // namespace

}  // namespace walprobe::testing
