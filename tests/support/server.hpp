// A real PostgreSQL for tests. WALPROBE_PG_BINDIR picks another than the one that walprobe finds.
#pragma once

#include "postgres/cluster.hpp"
#include "reports/model/commands/diagnosis.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

postgres::Installation test_installation();
// For a cluster in `directory`, which this opens to the server's user.
postgres::ClusterPlan test_cluster_plan(const Path& directory);
// Links to the installation's programs in a new `bindir`, but for a `postgres` that first runs
// `shell_prefix` when it is started as a server.
void wrap_server(const Path& bindir, const std::string& shell_prefix);

// For `capture --dbname`.
std::string conninfo_of(postgres::Cluster& cluster, const std::string& role = "walprobe");

// From `walprobe capture --quiet --format json` and `arguments`. Throws, with the standard error,
// if that fails.
WorkloadFile captured(Arguments arguments, std::string_view input = {});
// Likewise, from `walprobe diagnose`.
Diagnosis diagnosed(Arguments arguments, std::string_view input = {});

// Runs a file of `--format sql`, and then the statements that its comments quote.
void follow_advice(postgres::Cluster& cluster, const std::string& sql);

}  // namespace walprobe::testing
