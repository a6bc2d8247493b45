// Compares the device's counters with the run's own I/O, to detect other users of the disk.
// docs/watch.md has the method.
#pragma once

#include "os/clock.hpp"
#include "reports/model/other_io.hpp"

namespace walprobe::probes {

class DeviceUseMeter {
 public:
  // Takes the first sample of other I/O on the disk. A longer `run_time` gives a longer sample.
  DeviceUseMeter(const device::System& system, Target target, os::Clock& clock, Seconds run_time);

  // Call when a probe has ended and cleared up. Null where the device has no counters.
  std::optional<DeviceUse> after_probe(std::string_view probe);

 private:
  struct Reading {
    Nanos at{};
    device::LeafActivity disk;
    std::optional<device::OwnIo> own;
    std::uint64_t bytes_written = 0;
  };

  Reading read() const;
  DiskTraffic listen();
  double unexplained_bytes(const Reading& from, const Reading& to) const;

  const device::System& system_;
  Target target_;
  os::Clock& clock_;
  device::DeviceCounters counters_;
  Nanos least_listening_;
  device::ProcessTotals processes_;
  Nanos processes_read_at_;
  DiskTraffic last_heard_;
  Reading probe_began_;
};

}  // namespace walprobe::probes
