// File and Directory on the real system.
#pragma once

#include "os/files/descriptor.hpp"
#include "os/files/file.hpp"
#include "os/files/wear.hpp"

namespace walprobe::os {

class PosixFile final : public File {
 public:
  PosixFile(Descriptor descriptor, std::string path)
      : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  int descriptor() const { return descriptor_.get(); }
  const std::string& path() const override { return path_; }
  std::uint64_t size() override;
  std::size_t read_at(std::uint64_t offset, MutableBytes into) override;
  void write_at(std::uint64_t offset, Bytes bytes) override;
  void write_gathered(std::uint64_t offset, std::span<const Bytes> parts) override;
  void sync_data() override;
  void sync() override;
  void start_writeback(std::uint64_t offset, std::uint64_t length) override;
  void drop_cache() override;
  std::optional<DirectAlignment> claimed_alignment() override;
  std::optional<bool> has_cached_pages(std::uint64_t bytes) override;
  std::optional<Layout> layout() override;

 private:
  Descriptor descriptor_;
  std::string path_;
};

// What an ordinary user may still fill. Each is null where the file system does not count it.
struct Room {
  std::optional<std::uint64_t> size_bytes;
  std::optional<std::uint64_t> free_bytes;
  std::optional<std::uint64_t> free_inodes;
};

// Works through a descriptor, so renaming or replacing a parent cannot redirect its writes.
class PosixDirectory final : public Directory {
 public:
  // One that is not open: every call on it fails.
  PosixDirectory() = default;
  // Follows symbolic links: this is the path that the user gave.
  explicit PosixDirectory(const std::string& path);

  int descriptor() const { return descriptor_.get(); }
  const std::string& path() const override { return path_; }
  std::string path_of(const std::string& name) const;

  std::vector<std::string> list() override;
  std::unique_ptr<File> open(const std::string& name, OpenMode mode) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& name) override;
  void sync() override;
  std::unique_ptr<Directory> make_subdirectory(const std::string& name) override;
  std::unique_ptr<TransferQueue> make_queue(unsigned depth) override;
  // Follows no link and enters no other mount.
  void remove_tree(const std::string& name) override;
  bool disable_copy_on_write() override;

  PosixFile open_file(const std::string& name, OpenMode mode) const;
  PosixDirectory open_directory(const std::string& name) const;
  // New, and private to this user.
  PosixDirectory make_directory(const std::string& name) const;
  void remove_empty_directory(const std::string& name) const;
  Room room() const;
  // syncfs: writes back all that is dirty on its file system.
  void sync_filesystem() const;

 private:
  PosixDirectory(Descriptor descriptor, std::string path)
      : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  Descriptor descriptor_;
  std::string path_;
};

// For files that are PosixFiles.
std::unique_ptr<TransferQueue> make_async_queue(unsigned depth);

// The flags of open(2) for a mode, with O_CLOEXEC.
int open_flags(OpenMode mode);

}  // namespace walprobe::os
