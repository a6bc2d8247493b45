// The narrow view of a disk that the engines get. Every failure throws IoError.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace walprobe::os {

enum class Access { read, write, create };  // `create` fails if the name exists.
enum class WriteSync { none, data, full };  // No flag, O_DSYNC, O_SYNC.

struct OpenMode {
  Access access = Access::write;
  WriteSync sync = WriteSync::none;
  bool direct = false;
};

// Zeros mean that the file has no direct I/O.
struct DirectAlignment {
  std::uint64_t memory_bytes = 0;
  std::uint64_t offset_bytes = 0;
};

struct Layout {
  std::uint64_t pieces = 0;  // Stretches that are contiguous on the device.
  std::uint64_t first_offset = 0;
  bool operator==(const Layout&) const = default;
};

// Calls on one file may come from several threads at once.
class File {
 public:
  virtual ~File() = default;
  virtual const std::string& path() const = 0;
  virtual std::uint64_t size() = 0;

  // Fills `into`, unless the file ends first. Returns the bytes read.
  virtual std::size_t read_at(std::uint64_t offset, MutableBytes into) = 0;
  virtual void write_at(std::uint64_t offset, Bytes bytes) = 0;                         // pwrite
  virtual void write_gathered(std::uint64_t offset, std::span<const Bytes> parts) = 0;  // pwritev

  virtual void sync_data() = 0;  // fdatasync
  virtual void sync() = 0;       // fsync
  // sync_file_range: a hint, with no promise of durability.
  virtual void start_writeback(std::uint64_t offset, std::uint64_t length) = 0;
  // Asks the kernel to forget the file's clean pages.
  virtual void drop_cache() = 0;

  // These three are null where the system does not say.
  // From statx, since Linux 6.1.
  virtual std::optional<DirectAlignment> claimed_alignment() { return std::nullopt; }
  // Whether any page among the first `bytes` is in the page cache.
  virtual std::optional<bool> has_cached_pages(std::uint64_t /*bytes*/) { return std::nullopt; }
  // Where a synced file lies on its device.
  virtual std::optional<Layout> layout() { return std::nullopt; }
};

// Reads and writes kept in flight. The destructor waits for them, so the buffers must outlive it.
class TransferQueue {
 public:
  enum class Transfer { read, write };
  virtual ~TransferQueue() = default;

  // `slot` is below the depth, and not in flight. `file` is from the directory that made this.
  virtual void submit(unsigned slot, Transfer transfer, File& file, std::uint64_t offset,
                      MutableBytes buffer) = 0;
  // Waits for at least one to finish, and returns their slots.
  virtual std::span<const unsigned> reap() = 0;
};

// Names are single components, and symbolic links are never followed.
class Directory {
 public:
  virtual ~Directory() = default;
  virtual const std::string& path() const = 0;
  virtual std::vector<std::string> list() = 0;

  virtual std::unique_ptr<File> open(const std::string& name, OpenMode mode) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& name) = 0;
  // Makes the names durable.
  virtual void sync() = 0;

  // These two throw ENOSYS where there is no such thing.
  virtual std::unique_ptr<Directory> make_subdirectory(const std::string& name);
  virtual std::unique_ptr<TransferQueue> make_queue(unsigned depth);
  // Removes a file, or a directory with all in it.
  virtual void remove_tree(const std::string& name) { remove(name); }
  // Files made in a btrfs directory from now on are rewritten in place. False if that was refused.
  virtual bool disable_copy_on_write() { return false; }

  // Null if there is no such file.
  std::unique_ptr<File> open_if_present(const std::string& name, OpenMode mode);
  // As the server does it, which goes on where a directory cannot be synced.
  void sync_if_supported();
  // As the server does it: syncs the file under both names, then the directory.
  void rename_durably(const std::string& from, const std::string& to);
};

}  // namespace walprobe::os
