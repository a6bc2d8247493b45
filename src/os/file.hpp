// The narrow view of a disk that the engines get. Every failure throws IoError.
#pragma once

#include <memory>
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

  // Null if there is no such file.
  std::unique_ptr<File> open_if_present(const std::string& name, OpenMode mode);
  // As the server does it: syncs the file under both names, then the directory.
  void rename_durably(const std::string& from, const std::string& to);
};

}  // namespace walprobe::os
