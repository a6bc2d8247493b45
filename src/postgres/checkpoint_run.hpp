// Commits at a fixed rate, first with nothing else going on and then through a whole checkpoint.
#pragma once

#include "postgres/cluster.hpp"
#include "reports/model/postgres.hpp"

namespace walprobe::postgres {

struct CheckpointRunPlan {
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  double rate = 0;
  std::uint64_t table_pages = 0;  // As fill_table returned.
  Seconds idle{};
  Seconds spread{};  // Over which the server is to pace the checkpoint's writes.
  std::uint64_t seed = 0;
};

ServerCheckpointRun run_through_checkpoint(Cluster& cluster, const CheckpointRunPlan& plan);

}  // namespace walprobe::postgres
