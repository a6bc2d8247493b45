// Watches a run from a thread of its own: shows progress, and notices calls that hang.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "probes/runner.hpp"

namespace walprobe::cli {

class Monitor {
 public:
  // Ends the process, since the thread that runs the probes may never return.
  using GiveUp = std::function<void(const std::string& why)>;

  Monitor(const probes::Runner& runner, bool show_progress, Seconds stall_timeout, GiveUp give_up);
  ~Monitor();
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

 private:
  struct Sighting {
    Nanos first{};
    Seconds next_warning{};
  };

  void watch();
  void show(const probes::Progress& progress);
  void look_for_stalls();
  void clear_bar();

  const probes::Runner& runner_;
  bool show_progress_;
  Seconds stall_timeout_;
  GiveUp give_up_;
  std::size_t announced_ = 0;
  bool bar_drawn_ = false;
  std::map<std::uint64_t, Sighting> sightings_;

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stop_ = false;
  std::thread thread_;
};

}  // namespace walprobe::cli
