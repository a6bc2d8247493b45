// Commits, with checkpoints running and in bounded space, and tells a witness of each.
#pragma once

#include "checkpoint/checkpointer.hpp"
#include "os/processes/blocking.hpp"
#include "recovery/ack_log.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::recovery {

// Enough that the most clients, each in mid-commit, cannot overrun the log.
constexpr std::uint64_t kLeastPowercutBytes = 16 * kMiB;
constexpr unsigned kMostPowercutClients = 256;

class PowercutWriter {
 public:
  // Gets whole lines, from one thread at a time.
  using CounterSampler = std::function<void(const std::string& line)>;

  // Creates the files in `directory`, which must be empty, and makes them durable. Fills in the
  // run's id and how its log is written.
  PowercutWriter(os::Directory& directory, os::Clock& clock, PowercutRun run, std::uint64_t log_id,
                 std::uint64_t space_bytes);

  // Returns when `time` is up. Throws Interrupted after a signal, and IoError when the disk or the
  // witness fails, each after telling the witness how it ended. Call it once.
  void run(std::optional<Nanos> time, const CounterSampler& sampler, HeaderCodec codec);

  std::uint64_t acknowledged() const { return acknowledged_; }

 private:
  void commit_and_checkpoint(Nanos until, const CounterSampler& sampler);
  void serve_client(unsigned client, Nanos until, const CounterSampler& sampler);
  void announce(Ending ending, const CounterSampler& sampler) noexcept;

  os::Directory& directory_;
  os::Clock& clock_;
  PowercutRun run_;
  checkpoint::RelationShape shape_;
  wal::SegmentOptions segments_;
  wal::SegmentStore store_;
  wal::Log log_;
  checkpoint::BufferPool pool_;
  checkpoint::Checkpointer checkpointer_;
  // Clients wait while this much log is still needed for recovery.
  std::uint64_t most_live_bytes_;

  Nanos started_{};
  std::atomic<bool> stop_ = false;
  os::Mutex witness_mutex_;
  std::uint64_t acknowledged_ = 0;
};

}  // namespace walprobe::recovery
