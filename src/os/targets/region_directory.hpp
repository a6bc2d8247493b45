#pragma once

#include <map>
#include <mutex>

#include "os/targets/raw_device.hpp"

namespace walprobe::os {

// Files laid end to end in a raw device's region, so that code written for a directory runs there
// and cannot write outside it. Names and sizes live in memory. Only the newest file has room to
// grow, and a gap left by writing past a file's end holds whatever the device held.
class RegionDirectory final : public Directory {
 public:
  // The device must outlive this, and this its files.
  explicit RegionDirectory(const RawDevice& device) : device_(device) {}

  const std::string& path() const override { return device_.path(); }
  std::vector<std::string> list() override;
  std::unique_ptr<File> open(const std::string& name, OpenMode mode) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& name) override;
  void sync() override {}
  std::unique_ptr<TransferQueue> make_queue(unsigned depth) override;

 private:
  class RegionFile;
  class RegionQueue;

  std::shared_ptr<Region> find(const std::string& name, const char* call) const;
  std::shared_ptr<Region> create(const std::string& name);
  void grow(Region& file, std::uint64_t offset, std::uint64_t length);
  std::uint64_t size_of(const Region& file);

  const RawDevice& device_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Region>> files_;
};

}  // namespace walprobe::os
