// What the kernel shows of a server's disks, if the server runs on this host.
#pragma once

#include <list>

#include "postgres/user_server.hpp"
#include "probes/watch/counter_sampler.hpp"
#include "reports/model/commands/diagnosis.hpp"

namespace walprobe::probes {

// It only reads. For a server elsewhere it has no devices.
class ServerHost {
 public:
  ServerHost(const device::System& system, os::Clock& clock, const postgres::ServerPlace& place);

  // Reads the devices' counters, and adds to each job the bytes that it has moved.
  void look(ServerActivity& activity);
  // Adds what the server's processes and the tables' devices have done, if all can be seen.
  void add_device_counts(ServerSample& sample) const;
  std::vector<ServerDevice> devices() const;
  // Whether every read of the server's has to pass one of them.
  bool has_all_devices() const { return has_all_devices_; }

 private:
  struct Watched {
    Target target;
    ServerDevice device;
    std::optional<CounterSampler> sampler;
  };
  void add(const std::string& path, const std::string& holds, const std::string& process);

  const device::System& system_;
  os::Clock& clock_;
  std::list<Watched> watched_;
  std::optional<std::uint64_t> postmaster_;
  bool has_all_devices_ = false;
  bool same_pids_ = false;  // A server in a container has numbers of its own.
};

}  // namespace walprobe::probes
