// Carries out a watch: reports stalls as they happen, and keeps the output files current.
#pragma once

#include "cli/gate.hpp"
#include "os/pause_watch.hpp"
#include "os/terminal/line_printer.hpp"
#include "probes/watch/watch.hpp"

namespace walprobe::cli {

struct WatchRequest {
  std::string directory;
  std::optional<Seconds> time;
  Micros threshold = 100ms;
  bool passive = false;
  bool allow_live = false;
  bool quiet = false;
  Gate gate;
  Output output;
};

class Watcher {
 public:
  // Throws MeasureError for a passive watch of a device that has no counters.
  explicit Watcher(const WatchRequest& request);

  // Gives a report even if the disk fails meanwhile. Throws if it cannot begin. Save the report
  // before this is destroyed, which waits for its lines to be read.
  Report run();

 private:
  void watch(os::Directory* scratch);
  Report report_so_far();
  void tell(const std::string& line);
  void tell_of(WatchedStall stall);
  void announce_blocked_calls();
  void save_now_and_then();

  const WatchRequest& request_;
  os::LinePrinter printer_;
  os::PauseWatch clock_;
  device::System system_;
  Nanos started_;
  Report blank_;
  probes::Watch watch_;
  std::atomic<bool> stop_ = false;
};

}  // namespace walprobe::cli
