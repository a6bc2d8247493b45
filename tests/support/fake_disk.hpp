// A directory in memory that can lose power. Until a sync, each 512-byte sector of a write may or
// may not survive a crash, and so may the latest changes to names.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "base/random.hpp"
#include "os/files/file.hpp"

namespace walprobe::testing {

struct DiskCall {
  std::string name;  // As the system call: "pwrite", "fdatasync", "rename"...
  std::string file;  // "." for the directory.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  os::OpenMode mode;
};

class FakeDisk final : public os::Directory {
 public:
  // This one cannot lose power, and so keeps only one copy of each byte.
  FakeDisk() = default;
  explicit FakeDisk(std::uint64_t crash_seed) : crashes_(crash_seed) {}

  const std::string& path() const override { return path_; }
  std::vector<std::string> list() override;
  std::unique_ptr<os::File> open(const std::string& name, os::OpenMode mode) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& name) override;
  void sync() override;
  // It has the same `before_call`, and is not in `list`.
  std::unique_ptr<os::Directory> make_subdirectory(const std::string& name) override;
  void remove_tree(const std::string& /*name*/) override {}
  // Does one transfer each time that it is asked which have finished.
  std::unique_ptr<os::TransferQueue> make_queue(unsigned depth) override;

  // Sees each call before it takes effect. It may sleep on a fake clock, or throw IoError.
  std::function<void(const DiskCall&)> before_call;
  // A sync for which this is true reports success and does nothing.
  std::function<bool(const DiskCall&)> ignores_sync;

  // That many more calls succeed, and all after them fail with EIO.
  void lose_power_after(std::uint64_t calls);
  // Decides what survived. Files that were open must be opened again.
  void reboot();

 private:
  class OpenFile;
  class Queue;
  struct Contents;
  using Names = std::map<std::string, std::shared_ptr<Contents>>;

  std::unique_lock<std::mutex> begin(const DiskCall& call);
  bool honours(const DiskCall& call) const { return !ignores_sync || !ignores_sync(call); }
  void note_names();
  Names::node_type take_name(const DiskCall& call);

  std::string path_ = "fake";
  std::mutex mutex_;
  std::optional<Random> crashes_;
  std::uint64_t calls_left_ = UINT64_MAX;
  Names names_;
  std::vector<Names> possible_names_{Names{}};  // The durable ones, then each state since.
};

// Collects the disk's calls from now on, for one thread.
std::shared_ptr<std::vector<DiskCall>> record_calls(FakeDisk& disk);

}  // namespace walprobe::testing
