// Samples the device, CPU and process counters, so that each stall comes with its evidence.
#pragma once

#include "device/waits.hpp"
#include "os/clock.hpp"
#include "reports/model/results/watch.hpp"

namespace walprobe::probes {

// Not thread-safe. Only `look` may be called from another thread than the one that commits.
class CounterSampler {
 public:
  struct Moment {
    Nanos at{};
    Nanos paused{};
    device::LeafActivity disk;
    device::ProcessorWaits waits;
  };

  CounterSampler(const device::System& system, const Target& target, os::Clock& clock);

  bool sees_device() const { return !last_.empty(); }
  // Reads the device's counters. Returns how long it has had requests in flight and completed none.
  Nanos look();
  // Reads the device's counters and the CPU waits.
  Moment moment();
  // Reads each process's I/O totals, if the next reading is due.
  void keep_up();

  // `rested` is the end of the last commit, `began` the start of this one, and `ended` its end.
  StallEvidence evidence(const Moment& rested, const Moment& began, const Moment& ended,
                         Nanos late);
  // `stuck` in the next evidence counts from here.
  void forget_stuck() { longest_stuck_ = 0ns; }
  const device::LeafActivity& counters() const { return last_; }
  // What the volume did between two of those readings.
  device::Activity between(const device::LeafActivity& before,
                           const device::LeafActivity& after) const;

  // These cover the whole watch so far.
  std::optional<DeviceFigures> device_figures() const;
  const std::vector<ProcessIo>& heaviest_processes() const { return heaviest_; }

 private:
  struct Census {
    Nanos at{};
    device::ProcessTotals totals;
    device::LeafActivity disk;
  };
  struct Window {
    Nanos length{};
    device::LeafActivity done;
  };
  void take_census();
  void add_to_windows(const device::LeafActivity& done, Nanos now);

  const device::System& system_;
  const Target& target_;
  os::Clock& clock_;
  device::DeviceCounters counters_;
  double copies_;
  device::WaitCounters waits_;
  Nanos started_;
  std::optional<Micros> first_pressure_;
  device::LeafActivity last_;
  Nanos last_at_;
  device::LeafActivity total_;
  std::vector<Window> windows_{1};  // The last is still open.
  Nanos window_length_ = 1s;
  device::StuckTimer stuck_;
  Nanos longest_stuck_{};
  Census older_;
  Census newer_;
  device::ProcessTotals suspects_;  // Those in it that may use our disk.
  Nanos next_census_{};
  std::vector<ProcessIo> heaviest_;  // In the busiest stretch.
};

}  // namespace walprobe::probes
