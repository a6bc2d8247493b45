#include "os/files/file_checks.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "os/files/user_files.hpp"
#include "os/host.hpp"
#include "os/processes/blocked_calls.hpp"

namespace walprobe::os {
namespace {

bool claims_to_sync_a_pipe(int (*sync_call)(int)) {
  std::array<int, 2> ends{};
  checked("pipe", "this process", [&] { return ::pipe2(ends.data(), O_CLOEXEC); });
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  return sync_call(writer.get()) == 0;
}

bool has_flags(int descriptor, int flags, const std::string& path) {
  return (checked("fcntl", path, [&] { return ::fcntl(descriptor, F_GETFL); }) & flags) == flags;
}

}  // namespace

bool fsync_is_stubbed() { return claims_to_sync_a_pipe(::fsync); }

bool fdatasync_is_stubbed() { return claims_to_sync_a_pipe(::fdatasync); }

bool keeps_sync_flag(const PosixDirectory& directory, const std::string& name, WriteSync sync) {
  const int flag = sync == WriteSync::data ? O_DSYNC : O_SYNC;
  const PosixFile ours = directory.open_file(name, {.sync = sync});
  const std::string& path = ours.path();
  // For reading only: a path, unlike the directory's descriptor, could have been redirected.
  const Descriptor servers(checked("open", path, [&] {
    return ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC | flag, 0);
  }));
  return has_flags(ours.descriptor(), flag, path) && has_flags(servers.get(), flag, path);
}

void truncate(PosixFile& file, std::uint64_t bytes) {
  const InCall in_call("ftruncate", file.path());
  checked("ftruncate", file.path(),
          [&] { return ::ftruncate(file.descriptor(), static_cast<off_t>(bytes)); });
}

void allocate(PosixFile& file, std::uint64_t bytes) {
  const InCall in_call("fallocate", file.path());
  checked("fallocate", file.path(),
          [&] { return ::fallocate(file.descriptor(), 0, 0, static_cast<off_t>(bytes)); });
}

void make_hard_link(const PosixDirectory& directory, const std::string& to,
                    const std::string& name) {
  const int at = directory.descriptor();
  const InCall in_call("link", directory.path());
  checked("link", directory.path_of(name),
          [&] { return ::linkat(at, to.c_str(), at, name.c_str(), 0); });
}

void make_symbolic_link(const PosixDirectory& directory, const std::string& to,
                        const std::string& name) {
  const InCall in_call("symlink", directory.path());
  checked("symlink", directory.path_of(name),
          [&] { return ::symlinkat(to.c_str(), directory.descriptor(), name.c_str()); });
}

void open_to_all(const PosixDirectory& directory) {
  const InCall in_call("chmod", directory.path());
  checked("chmod", directory.path(), [&] { return ::fchmod(directory.descriptor(), ACCESSPERMS); });
}

bool on_one_filesystem(const PosixDirectory& one, const PosixDirectory& other) {
  const auto device_of = [](const PosixDirectory& directory) {
    struct stat status{};
    checked("stat", directory.path(), [&] { return ::fstat(directory.descriptor(), &status); });
    return status.st_dev;
  };
  return device_of(one) == device_of(other);
}

std::optional<DirectAlignment> PosixFile::claimed_alignment() {
  // STATX_DIOALIGN and its two fields, by number, so that headers older than 6.1 will do.
  constexpr unsigned kDioAlign = 0x2000;
  constexpr std::size_t kFieldsAt = 0x98;
  struct statx status{};
  if (::statx(descriptor(), "", AT_EMPTY_PATH, kDioAlign, &status) != 0) return std::nullopt;
  if ((status.stx_mask & kDioAlign) == 0) return std::nullopt;
  const auto fields =
      load<std::array<std::uint32_t, 2>>(std::as_bytes(std::span(&status, 1)).subspan(kFieldsAt));
  return DirectAlignment{fields[0], fields[1]};
}

std::optional<bool> PosixFile::has_cached_pages(std::uint64_t bytes) {
  std::vector<unsigned char> pages((bytes + memory_page_bytes() - 1) / memory_page_bytes());
  void* mapping = ::mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor(), 0);
  if (mapping == MAP_FAILED) return std::nullopt;
  const bool answered = ::mincore(mapping, bytes, pages.data()) == 0;
  checked("munmap", path(), [&] { return ::munmap(mapping, bytes); });
  if (!answered) return std::nullopt;
  return std::ranges::any_of(pages, [](unsigned char page) { return (page & 1U) != 0; });
}

bool PosixDirectory::disable_copy_on_write() {
  int flags = 0;
  if (::ioctl(descriptor(), FS_IOC_GETFLAGS, &flags) != 0) return false;
  flags = (flags | FS_NOCOW_FL) & ~(FS_COMPR_FL | FS_NOCOMP_FL);
  return ::ioctl(descriptor(), FS_IOC_SETFLAGS, &flags) == 0;
}

}  // namespace walprobe::os
