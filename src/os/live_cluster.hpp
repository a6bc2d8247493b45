#pragma once

#include <optional>
#include <string>

namespace walprobe::os {

// The data, WAL or tablespace directory of a running PostgreSQL server that `path` is or lies in.
std::optional<std::string> live_cluster_around(const std::string& path);

}  // namespace walprobe::os
