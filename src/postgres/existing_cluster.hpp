// --settings-from. Only reads: it neither connects to that cluster nor takes its lock.
#pragma once

#include "wal/settings.hpp"

namespace walprobe {

struct ExistingCluster {
  std::string data_directory;
  std::string read_by_version;
  Settings settings;  // As its files have them, before any -c.
  std::optional<std::string> wal_directory;
  std::optional<bool> wal_on_target;  // On the file system that was measured.
  std::vector<std::string> wal_compression_methods;
};

namespace postgres {

// `directory` is the data directory, or the one that holds postgresql.conf. `target` is the one
// that will be measured. Throws UsageError, or MeasureError if PostgreSQL is not installed.
ExistingCluster read_existing_cluster(const std::string& directory,
                                      const std::optional<std::string>& bindir,
                                      const std::string& target);

}  // namespace postgres

}  // namespace walprobe
