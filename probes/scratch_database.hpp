// A WAL, relations and a checkpointer in a probe's workspace.
#pragma once

#include "checkpoint/checkpointer.hpp"
#include "probes/scratch_log.hpp"

namespace walprobe::probes {

struct DatabasePlan {
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  // The relations get less if the space, or `fill_time`, does not allow this.
  std::uint64_t relation_bytes = 0;
  std::uint64_t file_bytes = 32 * kMiB;
  Nanos fill_time{};
};

constexpr std::size_t kImageParts = 10;

struct CheckpointUnderLoad {
  CheckpointFigures figures;
  std::array<std::uint64_t, kImageParts> images{};  // Full-page images, in equal parts of the time.
};

// The bytes that a checkpoint of this length should write, at the pace of a server that writes 8.5
// GiB in 270 seconds.
std::uint64_t checkpoint_volume(Nanos length);
bool writeback_hints_work(const Context& context);

class ScratchDatabase {
 public:
  ScratchDatabase(const Context& context, const DatabasePlan& plan);

  ScratchLog& wal() { return wal_; }
  const ScratchLog& wal() const { return wal_; }
  checkpoint::BufferPool& pool() { return pool_; }
  checkpoint::Checkpointer& checkpointer() { return checkpointer_; }
  checkpoint::RelationShape shape() const { return shape_; }
  // From the run's settings, without hints where the file system lacks the call.
  checkpoint::Pacing pacing(Nanos timeout) const;

  // Dirties `count` pages, a seeded half of a stretch of `2 * count`, as the work since the last
  // checkpoint would have. Commits then change only those, so the same call gives the same work
  // again.
  void dirty(std::uint32_t count, unsigned stretch = 0);
  // The page count nearest to `wanted` that `dirty` accepts, and that keeps `checkpoints`
  // checkpoints within the write limit.
  std::uint32_t feasible_pages(double wanted, std::size_t checkpoints) const;
  // Dirties up to `count` pages, from the first on. After each it goes on to the next page with
  // probability `density`, and otherwise skips one. Returns the number of runs of adjacent pages.
  std::uint32_t dirty_in_runs(std::uint32_t count, double density, Random& random);
  std::uint64_t log_bytes() const;
  // One commit that changes one page.
  void commit(unsigned client);

  // Pages per second in an unpaced checkpoint, from trials that grow until one lasts `trial`.
  double measure_page_rate(const checkpoint::Schedule& schedule, Nanos trial);
  // Commits at the run's rate for `least_time`, or until the checkpoint ends if that is later.
  CheckpointUnderLoad checkpoint_under_load(experiment::Turn& turn,
                                            const checkpoint::Schedule& schedule,
                                            const checkpoint::Pacing& pacing, Nanos least_time);
  // Commits at the run's rate. Long after a checkpoint few carry a page image, so these change no
  // page. `start_load` is called when all is ready, and returns a flag that says if that load has
  // failed.
  void commit_at_rate(experiment::Turn& turn,
                      const std::function<const std::atomic<bool>*()>& start_load = {});

 private:
  void get_ready(experiment::Turn& turn, std::uint64_t bytes_each);
  void time_commits(experiment::Turn& turn, experiment::Load load,
                    const experiment::Operation& commit);

  const Context& context_;
  Workload workload_;
  ScratchLog wal_;
  checkpoint::RelationShape shape_;
  checkpoint::BufferPool pool_;
  checkpoint::Checkpointer checkpointer_;
  std::vector<Random> page_choosers_;
  std::vector<checkpoint::PageId> pages_in_use_;  // Empty for all.
};

}  // namespace walprobe::probes
