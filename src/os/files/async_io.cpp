// Reads and writes kept in flight with libaio.
#include <libaio.h>

#include "os/files/posix_file.hpp"
#include "os/processes/blocked_calls.hpp"
#include "os/terminal/console.hpp"

namespace walprobe::os {
namespace {

// libaio returns the negated error, and leaves errno alone.
int checked_aio(const char* name, const std::string& path, auto call) {
  const InCall in_call(name, path);
  return checked(name, path, [&] {
    const int result = call();
    if (result < 0) errno = -result;
    return result;
  });
}

class AsyncQueue final : public TransferQueue {
 public:
  explicit AsyncQueue(unsigned depth);
  ~AsyncQueue() override;
  AsyncQueue(const AsyncQueue&) = delete;
  AsyncQueue& operator=(const AsyncQueue&) = delete;

  void submit(unsigned slot, Transfer transfer, File& any, std::uint64_t offset,
              MutableBytes buffer) override;
  std::span<const unsigned> reap() override;

 private:
  io_context_t context_ = nullptr;
  std::vector<iocb> requests_;
  std::vector<const PosixFile*> files_;
  std::vector<io_event> events_;
  std::vector<unsigned> finished_;
  const PosixFile* last_file_ = nullptr;
};

AsyncQueue::AsyncQueue(unsigned depth) : requests_(depth), files_(depth), events_(depth) {
  finished_.reserve(depth);
  checked_aio("io_setup", "a queue for asynchronous I/O",
              [&] { return ::io_setup(static_cast<int>(depth), &context_); });
}

AsyncQueue::~AsyncQueue() {
  if (const int result = ::io_destroy(context_); result < 0)
    warn("io_destroy: " + error_text(-result));
}

void AsyncQueue::submit(unsigned slot, Transfer transfer, File& any, std::uint64_t offset,
                        MutableBytes buffer) {
  const auto& file = dynamic_cast<const PosixFile&>(any);
  if (transfer == Transfer::write) require_room_to_write(buffer.size());
  iocb* request = &requests_.at(slot);
  const auto prepare = transfer == Transfer::read ? ::io_prep_pread : ::io_prep_pwrite;
  prepare(request, file.descriptor(), buffer.data(), buffer.size(), static_cast<long long>(offset));
  last_file_ = files_[slot] = &file;
  if (checked_aio("io_submit", file.path(), [&] { return ::io_submit(context_, 1, &request); }) !=
      1) {
    throw IoError(EAGAIN, "io_submit", file.path());
  }
  if (transfer == Transfer::write) count_bytes_written(buffer.size());
}

std::span<const unsigned> AsyncQueue::reap() {
  const int count = checked_aio("io_getevents", last_file_->path(), [&] {
    return ::io_getevents(context_, 1, static_cast<long>(events_.size()), events_.data(), nullptr);
  });
  finished_.clear();
  for (const io_event& event : std::span(events_).first(static_cast<std::size_t>(count))) {
    const auto slot = static_cast<unsigned>(event.obj - requests_.data());
    if (event.res != event.obj->u.c.nbytes) {
      const auto result = static_cast<long>(event.res);
      throw IoError(result < 0 ? static_cast<int>(-result) : EIO,
                    event.obj->aio_lio_opcode == IO_CMD_PREAD ? "an asynchronous read"
                                                              : "an asynchronous write",
                    files_[slot]->path());
    }
    finished_.push_back(slot);
  }
  return finished_;
}

}  // namespace

std::unique_ptr<TransferQueue> make_async_queue(unsigned depth) {
  return std::make_unique<AsyncQueue>(depth);
}

std::unique_ptr<TransferQueue> PosixDirectory::make_queue(unsigned depth) {
  return make_async_queue(depth);
}

}  // namespace walprobe::os
