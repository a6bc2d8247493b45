#include "os/targets/region_directory.hpp"

#include <algorithm>

namespace walprobe::os {

class RegionDirectory::RegionFile final : public File {
 public:
  RegionFile(RegionDirectory& directory, std::shared_ptr<Region> region, PosixFile device)
      : directory_(directory), region_(std::move(region)), device_(std::move(device)) {}

  const std::string& path() const override { return device_.path(); }
  std::uint64_t size() override { return directory_.size_of(*region_); }

  std::size_t read_at(std::uint64_t offset, MutableBytes into) override {
    const std::uint64_t end = size();
    if (offset >= end) return 0;
    return device_.read_at(region_->offset + offset,
                           into.first(std::min<std::uint64_t>(into.size(), end - offset)));
  }
  void write_at(std::uint64_t offset, Bytes bytes) override {
    directory_.grow(*region_, offset, bytes.size());
    device_.write_at(region_->offset + offset, bytes);
  }
  void write_gathered(std::uint64_t offset, std::span<const Bytes> parts) override {
    std::uint64_t length = 0;
    for (const Bytes part : parts) length += part.size();
    directory_.grow(*region_, offset, length);
    device_.write_gathered(region_->offset + offset, parts);
  }

  void sync_data() override { device_.sync_data(); }
  void sync() override { device_.sync(); }
  void start_writeback(std::uint64_t offset, std::uint64_t length) override {
    device_.start_writeback(region_->offset + offset, length);
  }
  void drop_cache() override { device_.drop_cache(); }

  // It never makes the file longer.
  void submit_to(TransferQueue& queue, unsigned slot, TransferQueue::Transfer transfer,
                 std::uint64_t offset, MutableBytes buffer) {
    if (const std::uint64_t end = size(); offset > end || buffer.size() > end - offset)
      throw IoError(EINVAL, "io_submit", path());
    queue.submit(slot, transfer, device_, region_->offset + offset, buffer);
  }

 private:
  RegionDirectory& directory_;
  std::shared_ptr<Region> region_;
  PosixFile device_;
};

class RegionDirectory::RegionQueue final : public TransferQueue {
 public:
  explicit RegionQueue(unsigned depth) : queue_(make_async_queue(depth)) {}

  void submit(unsigned slot, Transfer transfer, File& file, std::uint64_t offset,
              MutableBytes buffer) override {
    dynamic_cast<RegionFile&>(file).submit_to(*queue_, slot, transfer, offset, buffer);
  }
  std::span<const unsigned> reap() override { return queue_->reap(); }

 private:
  std::unique_ptr<TransferQueue> queue_;
};

std::unique_ptr<TransferQueue> RegionDirectory::make_queue(unsigned depth) {
  return std::make_unique<RegionQueue>(depth);
}

std::vector<std::string> RegionDirectory::list() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& file : files_) names.push_back(file.first);
  return names;
}

std::unique_ptr<File> RegionDirectory::open(const std::string& name, OpenMode mode) {
  const std::scoped_lock lock(mutex_);
  PosixFile device = device_.reopen(mode);
  return std::make_unique<RegionFile>(
      *this, mode.access == Access::create ? create(name) : find(name, "open"), std::move(device));
}

void RegionDirectory::rename(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(mutex_);
  auto file = find(from, "rename");
  files_.erase(from);
  files_[to] = std::move(file);
}

void RegionDirectory::remove(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (files_.erase(name) == 0) throw IoError(ENOENT, "unlink", name + " on " + path());
}

std::shared_ptr<Region> RegionDirectory::find(const std::string& name, const char* call) const {
  const auto found = files_.find(name);
  if (found == files_.end()) throw IoError(ENOENT, call, name + " on " + path());
  return found->second;
}

std::shared_ptr<Region> RegionDirectory::create(const std::string& name) {
  if (files_.contains(name)) throw IoError(EEXIST, "open", name + " on " + path());
  std::uint64_t start = device_.region().offset;
  for (const auto& [other, file] : files_) {
    // On a boundary that suits any sector size, and never where an empty file starts.
    const std::uint64_t end = file->offset + std::max<std::uint64_t>(file->bytes, 1);
    start = std::max(start, (end + kMiB - 1) / kMiB * kMiB);
  }
  return files_[name] = std::make_shared<Region>(Region{start, 0});
}

void RegionDirectory::grow(Region& file, std::uint64_t offset, std::uint64_t length) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t limit = device_.region().offset + device_.region().bytes;
  for (const auto& [name, other] : files_) {
    if (other->offset > file.offset) limit = std::min(limit, other->offset);
  }
  const std::uint64_t room = limit - std::min(limit, file.offset);
  if (offset > room || length > room - offset) throw IoError(ENOSPC, "pwrite", path());
  file.bytes = std::max(file.bytes, offset + length);
}

std::uint64_t RegionDirectory::size_of(const Region& file) {
  const std::scoped_lock lock(mutex_);
  return file.bytes;
}

}  // namespace walprobe::os
