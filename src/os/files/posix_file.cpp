#include "os/files/posix_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "os/processes/blocked_calls.hpp"

namespace walprobe::os {
namespace {

constexpr int kDirectoryFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

template <class Call>
auto watched(const char* name, const std::string& path, Call call) {
  const InCall in_call(name, path);
  return checked(name, path, call);
}

// Like the server, treat a write of zero bytes as a full disk.
std::size_t progress_of(ssize_t written, const char* call, const std::string& path) {
  if (written == 0) throw IoError(ENOSPC, call, path);
  count_bytes_written(static_cast<std::uint64_t>(written));
  return static_cast<std::size_t>(written);
}

}  // namespace

int open_flags(OpenMode mode) {
  int flags = O_CLOEXEC | (mode.access == Access::read ? O_RDONLY : O_RDWR);
  if (mode.access == Access::create) flags |= O_CREAT | O_EXCL;
  if (mode.sync == WriteSync::data) flags |= O_DSYNC;
  if (mode.sync == WriteSync::full) flags |= O_SYNC;
  if (mode.direct) flags |= O_DIRECT;
  return flags;
}

// Not fstat: since Linux 6.13 reading a file's times makes the next fsync slower.
std::uint64_t PosixFile::size() {
  return static_cast<std::uint64_t>(
      watched("lseek", path_, [&] { return ::lseek(descriptor(), 0, SEEK_END); }));
}

std::size_t PosixFile::read_at(std::uint64_t offset, MutableBytes into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got = watched("pread", path_, [&] {
      return ::pread(descriptor(), into.data() + done, into.size() - done,
                     static_cast<off_t>(offset + done));
    });
    if (got == 0) break;
    done += static_cast<std::size_t>(got);
  }
  return done;
}

void PosixFile::write_at(std::uint64_t offset, Bytes bytes) {
  require_room_to_write(bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = watched("pwrite", path_, [&] {
      return ::pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    const std::size_t done = progress_of(written, "pwrite", path_);
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void PosixFile::write_gathered(std::uint64_t offset, std::span<const Bytes> parts) {
  std::array<iovec, 128> vectors;
  while (!parts.empty()) {
    const auto batch = parts.first(std::min(parts.size(), vectors.size()));
    parts = parts.subspan(batch.size());
    std::uint64_t bytes = 0;
    std::ranges::transform(batch, vectors.begin(), [&](Bytes part) {
      bytes += part.size();
      return iovec{const_cast<std::byte*>(part.data()), part.size()};
    });
    require_room_to_write(bytes);
    const ssize_t written = watched("pwritev", path_, [&] {
      return ::pwritev(descriptor(), vectors.data(), static_cast<int>(batch.size()),
                       static_cast<off_t>(offset));
    });
    // After a short write, the rest goes part by part.
    std::size_t done = progress_of(written, "pwritev", path_);
    for (const Bytes part : batch) {
      const std::size_t covered = std::min(done, part.size());
      write_at(offset + covered, part.subspan(covered));
      done -= covered;
      offset += part.size();
    }
  }
}

void PosixFile::sync_data() {
  watched("fdatasync", path_, [&] { return ::fdatasync(descriptor()); });
}

void PosixFile::sync() {
  watched("fsync", path_, [&] { return ::fsync(descriptor()); });
}

void PosixFile::start_writeback(std::uint64_t offset, std::uint64_t length) {
  watched("sync_file_range", path_, [&] {
    return ::sync_file_range(descriptor(), static_cast<off_t>(offset), static_cast<off_t>(length),
                             SYNC_FILE_RANGE_WRITE);
  });
}

void PosixFile::drop_cache() {
  watched("posix_fadvise", path_, [&] {
    errno = ::posix_fadvise(descriptor(), 0, 0, POSIX_FADV_DONTNEED);
    return errno == 0 ? 0 : -1;
  });
}

PosixDirectory::PosixDirectory(const std::string& path)
    : descriptor_(watched("open", path, [&] { return ::open(path.c_str(), kDirectoryFlags); })),
      path_(path) {}

std::string PosixDirectory::path_of(const std::string& name) const {
  return path_ + (path_.ends_with('/') ? "" : "/") + name;
}

std::vector<std::string> PosixDirectory::list() {
  const PosixDirectory own_position = open_directory(".");
  std::vector<std::string> names;
  alignas(dirent64) std::array<char, 16 * kKiB> buffer;
  while (const ssize_t filled = watched("getdents", path_, [&] {
           return ::getdents64(own_position.descriptor(), buffer.data(), buffer.size());
         })) {
    for (ssize_t at = 0; at < filled;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      at += entry->d_reclen;
    }
  }
  std::ranges::sort(names);
  return names;
}

PosixFile PosixDirectory::open_file(const std::string& name, OpenMode mode) const {
  std::string path = path_of(name);
  Descriptor opened(watched("open", path, [&] {
    return ::openat(descriptor(), name.c_str(), open_flags(mode) | O_NOFOLLOW, 0600);
  }));
  return {std::move(opened), std::move(path)};
}

std::unique_ptr<File> PosixDirectory::open(const std::string& name, OpenMode mode) {
  return std::make_unique<PosixFile>(open_file(name, mode));
}

void PosixDirectory::rename(const std::string& from, const std::string& to) {
  watched("rename", path_of(from),
          [&] { return ::renameat(descriptor(), from.c_str(), descriptor(), to.c_str()); });
}

void PosixDirectory::remove(const std::string& name) {
  watched("unlink", path_of(name), [&] { return ::unlinkat(descriptor(), name.c_str(), 0); });
}

void PosixDirectory::sync() {
  watched("fsync", path_, [&] { return ::fsync(descriptor()); });
}

PosixDirectory PosixDirectory::open_directory(const std::string& name) const {
  std::string path = path_of(name);
  Descriptor opened(watched("open", path, [&] {
    return ::openat(descriptor(), name.c_str(), kDirectoryFlags | O_NOFOLLOW);
  }));
  return {std::move(opened), std::move(path)};
}

PosixDirectory PosixDirectory::make_directory(const std::string& name) const {
  watched("mkdir", path_of(name), [&] { return ::mkdirat(descriptor(), name.c_str(), 0700); });
  try {
    return open_directory(name);
  } catch (const IoError& error) {
    // A volume that forces another owner on it may not let us in.
    if (error.code() == EACCES) remove_empty_directory(name);
    throw;
  }
}

std::unique_ptr<Directory> PosixDirectory::make_subdirectory(const std::string& name) {
  return std::make_unique<PosixDirectory>(make_directory(name));
}

void PosixDirectory::remove_empty_directory(const std::string& name) const {
  watched("rmdir", path_of(name),
          [&] { return ::unlinkat(descriptor(), name.c_str(), AT_REMOVEDIR); });
}

void PosixDirectory::remove_tree(const std::string& name) {
  try {
    return remove(name);
  } catch (const IoError& error) {
    if (error.code() == ENOENT) return;
    if (error.code() != EISDIR) throw;
  }
  // This also finds a mount point, as EBUSY, before anything inside it is touched.
  try {
    return remove_empty_directory(name);
  } catch (const IoError& error) {
    if (error.code() != ENOTEMPTY && error.code() != EEXIST) throw;
  }
  PosixDirectory inner = open_directory(name);
  for (const std::string& entry : inner.list()) inner.remove_tree(entry);
  remove_empty_directory(name);
}

void PosixDirectory::sync_filesystem() const {
  watched("syncfs", path_, [&] { return ::syncfs(descriptor()); });
}

Room PosixDirectory::room() const {
  struct statvfs space{};
  watched("statvfs", path_, [&] { return ::fstatvfs(descriptor(), &space); });
  Room room;
  if (space.f_blocks > 0) {
    room.size_bytes =
        std::uint64_t{space.f_blocks - (space.f_bfree - space.f_bavail)} * space.f_frsize;
    room.free_bytes = std::uint64_t{space.f_bavail} * space.f_frsize;
  }
  if (space.f_files > 0) room.free_inodes = space.f_favail;
  return room;
}

}  // namespace walprobe::os
