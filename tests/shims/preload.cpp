// A library for LD_PRELOAD that misbehaves in the one way that $SHIM names.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

namespace {

bool acts_as(const char* fault) {
  static const char* const chosen = std::getenv("SHIM");
  return chosen != nullptr && std::strcmp(chosen, fault) == 0;
}

int refuse() {
  errno = EINVAL;
  return -1;
}

int open_badly(int directory, const char* path, int flags, std::va_list rest) {
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  if (acts_as("refuse_direct") && (flags & O_DIRECT) != 0) return refuse();
  if (acts_as("drop_direct")) flags &= ~O_DIRECT;
  if (acts_as("drop_sync_flags")) flags &= ~(O_SYNC | O_DSYNC);
  return static_cast<int>(::syscall(SYS_openat, directory, path, flags, mode));
}

int sync_badly(long call, int descriptor) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) return -1;
  if (acts_as("skip_file_syncs") && S_ISREG(status.st_mode)) return 0;
  if (acts_as("refuse_directory_sync") && S_ISDIR(status.st_mode)) return refuse();
  return static_cast<int>(::syscall(call, descriptor));
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int result = open_badly(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return result;
}

int openat(int directory, const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int result = open_badly(directory, path, flags, rest);
  va_end(rest);
  return result;
}

int fsync(int descriptor) { return sync_badly(SYS_fsync, descriptor); }

int fdatasync(int descriptor) { return sync_badly(SYS_fdatasync, descriptor); }
}
