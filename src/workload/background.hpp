// Other users of the disk: random page reads and writes, kept at a queue depth.
#pragma once

#include <atomic>

#include "base/random.hpp"
#include "checkpoint/relations.hpp"
#include "os/aligned_buffer.hpp"
#include "os/async_io.hpp"
#include "os/clock.hpp"
#include "reports/model/load.hpp"

namespace walprobe::workload {

class BackgroundIo {
 public:
  static constexpr unsigned kDepth = 16;
  static constexpr double kWriteShare = 0.3;

  // Overwrites pages of the relations, which are no use for recovery afterwards. Without `direct`
  // each request is done as it is submitted, so the real depth is 1.
  BackgroundIo(os::PosixDirectory& directory, checkpoint::RelationShape shape, bool direct,
               std::uint64_t seed);

  // Until `stop`. After `write_limit_bytes` it only reads.
  BackgroundFigures run(os::Clock& clock, const std::atomic<bool>& stop,
                        std::uint64_t write_limit_bytes);

 private:
  checkpoint::RelationShape shape_;
  bool direct_;
  Random random_;
  std::vector<os::PosixFile> files_;
  os::AlignedBuffer buffers_;
  os::AsyncQueue queue_;
};

}  // namespace walprobe::workload
