// Plays a cycle on a real disk. The caller's clients run the transactions. The checkpointer, the
// bgwriter, the WAL writer, a bulk stream and other queries' reads run beside them.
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
  bool hints_work = true;
};

struct PlayPlan {
  Seconds from{};
  Seconds until{};  // Whatever is still unsynced there is synced.
  // Positions advance with the commits and not with the clock, for clients that go flat out.
  bool follows_commits = false;
  std::uint64_t seed = 0;
  NewSegments new_segments;
};

struct Played {
  Seconds time{};
  std::vector<CheckpointFigures> checkpoints;  // `started` counts from the start of the play.
  bool checkpoints_in_time = true;
  std::uint64_t images = 0;
  Writes page_writes;
  Seconds making_segments{};
  std::uint64_t reads = 0;
  stats::Histogram other_reads;  // From when each was due.
};

// How many pages of the tables a cycle needs, if no page is to be written twice between two syncs.
// With fewer, the kernel's cache would spare the disk work that the database does not spare it.
double pages_needed(const Cycle& cycle);

class Play {
 public:
  Play(const Parts& parts, Cycle cycle, const PlayPlan& plan);

  void transact(unsigned client);

  // True until the last checkpoint has ended.
  const std::atomic<bool>& checkpointing() const { return tasks_.front().running(); }
  const std::atomic<bool>& failed() const { return failed_; }
  // Waits for the plan's end, unless `cancel` was called. Throws what any part threw.
  Played finish();
  // Leaves out all that is still to do, but for the last sync.
  void cancel() { stop_ = true; }

 private:
  struct alignas(wal::kCacheLineBytes) Client {
    Random random;
    os::AlignedBuffer page;
    std::vector<PageId> unhinted;
  };
  class Backlog;
  class Writer;

  void start(void (Play::*part)());
  Seconds position() const;
  // False once the play is over.
  bool nap(Nanos time) const;
  // Gives a hint for the batch once it has that size, unless the size is 0.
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
  PlayPlan plan_;
  PageId hinted_pages_;  // The backends write beyond these.
  std::deque<Client> clients_;
  Nanos began_;

  std::mutex mutex_;  // For these two.
  Scatter of_backends_;
  Played played_;

  std::atomic<std::uint64_t> commits_ = 0;
  std::atomic<std::uint64_t> images_ = 0;
  std::atomic<std::uint64_t> reads_ = 0;
  std::atomic<bool> stop_ = false;
  std::atomic<bool> failed_ = false;
  std::deque<os::Task> tasks_;
};

}  // namespace walprobe::database
