// Reads and writes of the relations, kept at a queue depth by one thread.
#pragma once

#include "base/random.hpp"
#include "checkpoint/relations.hpp"
#include "experiment/turn_work.hpp"
#include "os/clock.hpp"
#include "os/files/aligned_buffer.hpp"
#include "reports/model/outcome.hpp"

namespace walprobe::probes {

struct IoPattern {
  unsigned depth = 1;
  std::uint64_t bytes_each = kPageBytes;
  bool sequential = false;
  // Written pages are no use for recovery afterwards.
  double write_share = 0;
  std::uint64_t write_limit_bytes = 0;  // Over all runs. After that it only reads.
};

class QueuedIo {
 public:
  static constexpr unsigned kMostDepth = 128;
  static constexpr std::uint64_t kMostBytesInFlight = 2 * kMiB;

  // Without `direct` each request is done as it is submitted, so the real depth is 1.
  QueuedIo(os::Directory& directory, checkpoint::RelationShape shape, bool direct,
           std::uint64_t seed);

  // Submits until `ends` is true of the time, and then waits for what is in flight.
  experiment::Samples run(os::Clock& clock, const IoPattern& pattern,
                          const std::function<bool(Nanos now)>& ends);

  // These cover all runs together.
  bool is_direct() const { return direct_; }
  std::uint64_t reads() const { return reads_; }
  std::uint64_t writes() const { return writes_; }
  Seconds time() const { return time_; }

 private:
  void submit(unsigned slot, const IoPattern& pattern);

  checkpoint::RelationShape shape_;
  bool direct_;
  Random random_;
  std::vector<std::unique_ptr<os::File>> files_;
  os::AlignedBuffer buffers_{kMostBytesInFlight, 64 * kKiB};
  std::unique_ptr<os::TransferQueue> queue_;
  std::uint64_t next_in_order_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  Seconds time_{};
};

// Skipped, with the cure, if the system has no asynchronous I/O to give.
Outcome open_queued_io(std::optional<QueuedIo>& io, os::Directory& directory,
                       checkpoint::RelationShape shape, bool direct, std::uint64_t seed);

}  // namespace walprobe::probes
