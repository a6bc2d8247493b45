// The cluster that --settings-from named.
#pragma once

#include "reports/model/settings.hpp"

namespace walprobe {

struct ExistingCluster {
  std::string data_directory;
  std::string read_by_version;
  Settings settings;  // As its files have them, before any -c.
  std::optional<std::string> wal_directory;
  std::optional<bool> wal_on_target;  // On the file system that was measured.

  void fields(auto& field) {
    field("data_directory", data_directory);
    field("read_by_version", read_by_version);
    field("settings", settings);
    field("wal_directory", wal_directory);
    field("wal_on_target", wal_on_target);
  }
};

// What it takes for a running server to use an advised value.
enum class Activation { nothing, reload, restart };
constexpr auto names_of(Activation) { return names("nothing", "reload", "restart"); }

}  // namespace walprobe
