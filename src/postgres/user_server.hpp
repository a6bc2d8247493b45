// Reads a user's own server through psql. It needs no privileges, changes nothing, takes no
// transaction id, and reads no object names or query text.
#pragma once

#include <vector>

#include "postgres/conninfo.hpp"
#include "postgres/server_sample.hpp"

namespace walprobe::postgres {

class UserServer {
 public:
  // Connects once. Throws UsageError or MeasureError.
  UserServer(std::string_view conninfo, const std::optional<std::string>& bindir);

  const ServerSettings& settings() const { return settings_; }
  // Connects anew each time, so that a restart or a dropped connection costs one sample. Throws
  // MeasureError.
  ServerSample sample();

 private:
  std::vector<std::string> ask(const std::string& sql) const;

  Conninfo conninfo_;
  std::string psql_;
  ServerSettings settings_;
  unsigned major_ = 0;
  bool reads_control_file_ = true;
};

}  // namespace walprobe::postgres
