// Reads and writes kept in flight with libaio.
#pragma once

#include <libaio.h>

#include <vector>

#include "os/posix_file.hpp"

namespace walprobe::os {

class AsyncQueue {
 public:
  // Throws IoError where the system has no such queues, or none left.
  explicit AsyncQueue(unsigned depth);
  // Waits for whatever is in flight, so the buffers must outlive this.
  ~AsyncQueue();
  AsyncQueue(const AsyncQueue&) = delete;
  AsyncQueue& operator=(const AsyncQueue&) = delete;

  enum class Transfer { read, write };
  // `slot` is below the depth, and not in flight.
  void submit(unsigned slot, Transfer transfer, const PosixFile& file, std::uint64_t offset,
              MutableBytes buffer);
  // Waits for at least one to finish, and returns their slots. Throws IoError if one failed.
  std::span<const unsigned> reap();

 private:
  io_context_t context_ = nullptr;
  std::vector<iocb> requests_;
  std::vector<const PosixFile*> files_;
  std::vector<io_event> events_;
  std::vector<unsigned> finished_;
  const PosixFile* last_file_ = nullptr;
};

}  // namespace walprobe::os
