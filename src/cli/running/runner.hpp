#pragma once

#include <functional>
#include <mutex>

#include "cli/running/plan.hpp"
#include "os/cpu_use.hpp"
#include "os/targets/scratch.hpp"
#include "probes/device_use.hpp"

namespace walprobe::cli {

struct Progress {
  std::string_view probe;  // Empty before the first.
  std::size_t number = 0;
  std::size_t count = 0;
  Seconds elapsed{};
  Seconds left{};
};

// Carries out a plan, one probe after another.
class Runner {
 public:
  // Makes the scratch directories. Throws UsageError if another run is using one.
  Runner(Plan plan, os::Clock& clock);

  // Always returns a report, which records any failure or signal. Removes the scratch directories.
  Report run();

  // These two may be called from another thread meanwhile.
  Progress progress() const;
  // The report as it would be if the current probe failed now.
  Report abandon(const std::string& error) const;

 private:
  void run_probe(std::size_t position);
  void measure(const PlannedProbe& planned, std::size_t position, Probes& results);
  void check_volume(const PlannedProbe& planned, std::size_t position, Report& next);
  void settle(const Report& so_far);
  void in_workspace(const std::function<void(const probes::Workspace&)>& work);
  void note_device_use(std::string_view probe, RunRecord& run);
  void remove_scratch();
  Seconds planned_from(std::size_t position) const;
  Report finished(Report report) const;

  Plan plan_;
  os::Clock& clock_;
  Nanos started_;
  os::CpuWatch cpu_;
  device::System system_;
  experiment::WaitLog waits_;
  std::optional<probes::DeviceUseMeter> meter_;
  Nanos listened_{};  // Time spent in the meter. It comes out of the borrower's budget only.
  Nanos checking_{};  // Time spent in trying the volume. It comes out of no budget.
  std::optional<os::ScratchDirectory> wal_scratch_;  // None on a raw device.
  std::optional<os::ScratchDirectory> data_scratch_;
  std::uint64_t space_bytes_ = 0;

  // Only `run` changes these, so it reads them without the lock.
  mutable std::mutex mutex_;
  Report report_;
  std::optional<std::size_t> current_;
  std::size_t done_ = 0;
  Nanos current_deadline_{};
};

}  // namespace walprobe::cli
