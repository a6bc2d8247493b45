// One step of the search: a stretch from the busiest part of a checkpoint, at its true pace.
#pragma once

#include "probes/scratch_database.hpp"

namespace walprobe::probes {

// A queue takes this long to build up, or to clear after a flood. It is not timed.
constexpr Nanos kSettling = 300ms;

struct BurstPlan {
  double most_bytes = 0;
  Nanos rest{};  // For a capped disk to earn the credits that it would have by then in a server.
};

class Replay {
 public:
  // Makes files large enough for steps of `time` at `top_rate`, if space and time allow.
  Replay(const Context& context, const DatabaseWorkload& workload, double top_rate, Nanos time);

  // That the files have room for in one step.
  double most_commits(double rate) const;
  // Makes and recycles the segments that a step will need.
  void get_ready(double rate, Nanos time);
  // Fills in all but `met` and `throttled_by`. Its stalls go to `waits`.
  CapacityStep step(double rate, Nanos time, experiment::WaitLog& waits,
                    std::uint64_t flush_after_bytes);
  // Plays one burst of the tables' growth beside the commits of `step`, whose latency becomes that
  // of a whole period with such a burst in it.
  void add_growth(CapacityStep& step, Nanos step_time, const BurstPlan& plan);
  ReadBack read_back() { return database_.wal().read_back(); }

 private:
  struct alignas(64) Client {
    Random random;
  };
  void transact(unsigned number, const Demand& demand);
  // Until the sync is over and the commits have caught up. Returns them, and the sync's time.
  std::pair<experiment::Samples, Seconds> commit_during_sync(os::File& file, double rate);
  // They are other queries', so no commit waits for one. Returns how many a second were done.
  double read_pages(double per_second, Nanos time, const std::atomic<bool>& stop);

  const Context& context_;
  const DatabaseWorkload& workload_;
  ScratchDatabase database_;
  std::unique_ptr<os::File> read_from_;
  std::vector<Client> clients_;
  Random random_;
  double cores_;
  std::uint32_t runs_ = 0;
};

}  // namespace walprobe::probes
