// Samples a user's own server, on one connection. It needs no privileges, changes nothing, takes no
// transaction id, and fetches no object names or query text.
#pragma once

#include "postgres/connection.hpp"
#include "postgres/server_activity.hpp"
#include "postgres/server_sample.hpp"

namespace walprobe::postgres {

struct ServerTraits {
  unsigned major = 0;
  // It has storage of its own design, and counts neither WAL nor page writes. Its WAL functions
  // fail.
  bool aurora = false;
  bool shows_control_file = true;
  bool shows_temp_files = false;
  bool may_sleep = false;
  std::vector<std::string> wal_compression_methods;
};

// Enough to find the server among this host's processes, if it is there.
struct ServerPlace {
  std::string host;  // Or the directory of its socket.
  std::uint64_t backend_pid = 0;
  Seconds backend_started{};   // Since 1970.
  std::string data_directory;  // Empty without pg_monitor.
  std::string role;            // Ours, as SQL would spell it.
};

class UserServer {
 public:
  // Throws UsageError or MeasureError.
  explicit UserServer(const Address& address);

  const ServerTraits& traits() const { return traits_; }
  const ServerSettings& settings() const { return settings_; }
  // These five throw MeasureError, after which they may be called again.
  ServerSample sample();
  ServerActivity activity();
  ServerBacklog backlog();
  ServerPlace place();
  std::string work_mem();
  // Of all its databases. Null if it was asked too lately, the role may not know, or it timed out.
  std::optional<double> data_bytes();
  // Null if most changes are in other databases, whose tables cannot be counted from this one.
  std::optional<double> data_files();

 private:
  std::optional<double> ask_about_files(const char* sql);

  Connection connection_;
  ServerTraits traits_;
  ServerSettings settings_;
  Nanos next_size_{};
  bool answers_about_files_ = true;
  bool saw_lock_wait_ = false;
};

}  // namespace walprobe::postgres
