// Runs the steps of the capacity probe. It owns the test database's files, and knows the measured
// ceilings of the disks that they are on.
#pragma once

#include "probes/capacity/ceiling_finder.hpp"
#include "probes/scratch_database.hpp"

namespace walprobe::probes {

// The scratch space that a long step of this database needs at this rate.
std::uint64_t space_for_long_step(const DatabaseModel& model, const Settings& settings,
                                  double rate);

class StepRunner {
 public:
  // Measures the disks' ceilings, and then creates the test database.
  StepRunner(const Context& context, const DatabaseModel& model, Nanos ceiling_time,
             Nanos fill_time);

  // The measured sync time and ceilings of the disks.
  const database::Storage& storage() const { return storage_; }
  // Whether the scratch files are large enough to run `period`.
  bool has_room_for(const database::TestPeriod& period) const;
  double bytes_written_by(const database::TestPeriod& period) const;
  // How much of the probe's write limit the ceiling tests and the steps have used. Creating the
  // test database is not counted.
  std::uint64_t bytes_spent() const;

  // `rate` is the workload's commit rate. If that is very low, `period` has extra commits so that
  // there are enough to time, and the step's rates are scaled back to `rate`.
  CapacityStep run_step(double rate, const database::TestPeriod& period);
  void read_back();

 private:
  // Times the work between steps, and reports a stall if it takes much longer than the disk needs
  // for the bytes written.
  class StallTimer;
  database::Storage measure_disks(Nanos time);
  void prepare_step(const database::TestPeriod& period);
  Nanos own_queue(const database::TestPeriod& period) const;
  experiment::Result time_commits(database::CycleRunner& runner, const database::TestPeriod& period,
                                  CapacityStep& step);
  std::optional<device::Throttling> throttling() const;

  const Context& context_;
  // Bytes that this process wrote and that do not count against the write limit.
  std::uint64_t uncounted_bytes_ = 0;
  CeilingFinder wal_finder_;
  std::optional<CeilingFinder> data_finder_;
  database::Storage storage_;
  std::optional<ScratchDatabase> database_;
  Random random_;
};

}  // namespace walprobe::probes
