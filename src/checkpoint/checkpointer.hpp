#pragma once

#include "checkpoint/buffer_pool.hpp"
#include "checkpoint/control.hpp"
#include "checkpoint/schedule.hpp"

namespace walprobe::checkpoint {

struct CheckpointStats {
  Nanos started{};
  Nanos write{};
  Nanos sync{};
  Nanos longest_fsync{};
  std::uint64_t pages_written = 0;
  std::uint64_t files_synced = 0;
};

// One thread runs checkpoints while others commit. After an error, run no more: the pages that were
// being written count as clean.
class Checkpointer {
 public:
  // Creates the control file. The relations must exist, and the log must be new.
  Checkpointer(wal::Log& log, BufferPool& pool, os::Directory& data, RelationShape shape,
               os::Clock& clock);

  CheckpointStats run(const Schedule& schedule, const Pacing& pacing);
  // From any thread. While it is set, checkpoints do not nap.
  void hurry(bool hurried = true) { hurried_ = hurried; }
  // From any thread. The checkpoint under way stops where it is, as in a crash. Run no more.
  void cancel() { cancelled_ = hurried_ = true; }
  // Of the last finished checkpoint. From any thread.
  wal::Lsn redo() const { return redo_; }

 private:
  class Pass;

  wal::Log& log_;
  BufferPool& pool_;
  os::Directory& data_;
  RelationShape shape_;
  RelationFiles files_;
  os::Clock& clock_;
  std::atomic<bool> hurried_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<wal::Lsn> redo_ = 0;
};

}  // namespace walprobe::checkpoint
