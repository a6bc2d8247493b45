// Runs a cycle on a real disk. The caller's client threads run the transactions. The checkpointer,
// the bgwriter, the WAL writer, the bulk stream and other queries' reads run in background threads.
#pragma once

#include <deque>

#include "checkpoint/session.hpp"
#include "database/script.hpp"
#include "database/tables.hpp"
#include "os/files/aligned_buffer.hpp"
#include "os/processes/threads.hpp"
#include "stats/histogram.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::database {

struct Parts {
  os::Clock& clock;
  wal::Log& log;
  wal::SegmentStore& segments;
  std::deque<checkpoint::Session>& sessions;
  Tables& tables;
  bool hints_work = true;  // False if the target lacks sync_file_range.
};

struct CycleRunPlan {
  Seconds from{};
  Seconds until{};  // A final sync phase at this position syncs whatever is still unsynced.
  // If set, the position advances with the number of commits and not with the clock. This is for
  // clients that commit at full speed.
  bool follows_commits = false;
  std::uint64_t seed = 0;
  NewSegments new_segments;
};

struct CycleRunResult {
  Seconds time{};
  std::vector<CheckpointFigures> checkpoints;  // `started` counts from the start of the run.
  bool checkpoints_in_time = true;
  std::uint64_t images = 0;
  Writes page_writes;
  Seconds making_segments{};
  std::uint64_t reads = 0;
  stats::Histogram other_reads;  // The latency of queries' reads, each timed from when it was due.
};

// How many pages the tables must have so that no page is written twice between two syncs. With
// fewer, the kernel's cache would merge writes that a real database sends to the disk.
double pages_needed(const Cycle& cycle);

class CycleRunner {
 public:
  CycleRunner(const Parts& parts, Cycle cycle, const CycleRunPlan& plan);

  void transact(unsigned client);

  // True until the last checkpoint has ended.
  const std::atomic<bool>& checkpointing() const { return tasks_.front().running(); }
  const std::atomic<bool>& failed() const { return failed_; }
  // Waits until the plan ends, unless `cancel` was called. Rethrows any error of a background
  // thread.
  CycleRunResult finish();
  // Skips all remaining work except the final sync.
  void cancel() { stop_ = true; }

 private:
  struct alignas(wal::kCacheLineBytes) Client {
    Random random;
    os::AlignedBuffer page;
    std::vector<PageId> unhinted;
  };
  class Backlog;
  class Writer;

  void start(void (CycleRunner::*part)());
  Seconds position() const;
  // Sleeps for `time`. Returns false if the run has then been stopped or has reached its end.
  bool nap(Nanos time) const;
  // Writes the page and adds it to `batch`, which gets a writeback hint once it reaches
  // `flush_after_bytes`. A size of 0 turns hints off.
  void write(PageId page, Random& random, std::vector<PageId>& batch,
             std::uint64_t flush_after_bytes);
  void evict(Client& client, double neighbours);
  void extend(Client& client);
  void read(Client& client);

  void run_checkpointer();
  void end_checkpoint(CheckpointFigures& figures, Seconds deadline);
  void run_bgwriter();
  void run_stream();
  void run_wal_writer();
  void run_queries();
  void run_new_segments();

  Parts parts_;
  Cycle cycle_;
  CycleRunPlan plan_;
  // The checkpointer and the bgwriter write the pages below this number, and backends the rest.
  PageId hinted_pages_;
  std::deque<Client> clients_;
  Nanos began_;

  std::mutex mutex_;  // Guards the next two members.
  Scatter backend_scatter_;
  CycleRunResult result_;

  std::atomic<std::uint64_t> commits_ = 0;
  std::atomic<std::uint64_t> images_ = 0;
  std::atomic<std::uint64_t> reads_ = 0;
  std::atomic<bool> stop_ = false;
  std::atomic<bool> failed_ = false;
  std::deque<os::Task> tasks_;
};

}  // namespace walprobe::database
