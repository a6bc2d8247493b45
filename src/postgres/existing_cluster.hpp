// --settings-from. Only reads: it neither connects to that cluster nor takes its lock.
#pragma once

#include "reports/model/existing_cluster.hpp"
#include "reports/model/options.hpp"

namespace walprobe::postgres {

// `options.settings_from` is the data directory, or the one that holds postgresql.conf. Throws
// UsageError, or MeasureError if PostgreSQL is not installed.
ExistingCluster read_existing_cluster(const RunOptions& options);

}  // namespace walprobe::postgres
