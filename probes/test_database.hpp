// A WAL, relations and a checkpointer in a probe's workspace.
#pragma once

#include "checkpoint/checkpointer.hpp"
#include "probes/test_log.hpp"

namespace walprobe::probes {

struct DatabasePlan {
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  // The relations get less if the space, or the time until `filled_by`, does not allow this.
  std::uint64_t relation_bytes = 0;
  std::uint64_t file_bytes = 32 * kMiB;
  Nanos filled_by{};
};

constexpr std::size_t kImageParts = 10;

struct CheckpointUnderLoad {
  checkpoint::CheckpointStats checkpoint;
  workload::FixedRateResult commits;
  std::array<std::uint64_t, kImageParts> images{};  // Full-page images, in equal parts of the time.
};

// What a checkpoint of that length is to write: as fast as a server's 8.5 GiB in 270 seconds.
std::uint64_t checkpoint_volume(Nanos length);
bool writeback_hints_work(const Context& context);
CheckpointFigures figures_of(const checkpoint::CheckpointStats& stats, Nanos origin);

class TestDatabase {
 public:
  TestDatabase(const Context& context, const DatabasePlan& plan);

  TestLog& wal() { return wal_; }
  checkpoint::BufferPool& pool() { return pool_; }
  checkpoint::Checkpointer& checkpointer() { return checkpointer_; }
  checkpoint::RelationShape shape() const { return shape_; }
  // From the run's settings, without hints where the file system lacks the call.
  checkpoint::Pacing pacing(Nanos timeout) const;

  // Dirties `count` pages, a seeded half of the first `2 * count`, as the work since the last
  // checkpoint would have. Commits then change only those, so the same call gives the same work
  // again.
  void dirty(std::uint32_t count, std::uint64_t seed);
  // The nearest count that `dirty` accepts.
  std::uint32_t feasible_pages(double wanted) const;
  // One commit that changes one page.
  void commit(unsigned client);

  // Pages per second in an unpaced checkpoint, from trials that grow until one lasts `trial`.
  double measure_page_rate(const checkpoint::Schedule& schedule, Nanos trial);
  // Commits at a fixed rate for `time`, or until the checkpoint ends if that is later.
  CheckpointUnderLoad checkpoint_under_load(const checkpoint::Schedule& schedule,
                                            const checkpoint::Pacing& pacing, Nanos time,
                                            workload::FixedRate rate);

 private:
  const Context& context_;
  Workload workload_;
  TestLog wal_;
  checkpoint::RelationShape shape_;
  checkpoint::BufferPool pool_;
  checkpoint::Checkpointer checkpointer_;
  std::vector<Random> page_choosers_;
  std::vector<checkpoint::PageId> pages_in_use_;  // Empty for all.
};

}  // namespace walprobe::probes
