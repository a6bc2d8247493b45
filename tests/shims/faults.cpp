// Preloaded into walprobe, to fail one of its calls on its own scratch files.
//
//   FAULT_CALL    the call's name, as listed at the end of this file
//   FAULT_KIND    an errno value, "short" for half a write, "hang", or "corrupt" for a bad read
//   FAULT_NUMBER  which of those calls, counted from the start of the first probe
#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

// The first workspace is for trying the server's calls.
std::atomic<int> workspaces = 0;
std::atomic<long> calls_seen = 0;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

long number_in(const char* name) {
  return std::strtol(std::string(setting(name)).c_str(), nullptr, 10);
}

bool in_scratch(int descriptor) {
  std::array<char, 4096> bytes{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  if (::readlink(link.c_str(), bytes.data(), bytes.size() - 1) <= 0) return false;
  const std::string_view path = bytes.data();
  return path.find("/walprobe-scratch-") != std::string_view::npos ||
         path.find("/walprobe-powercut") != std::string_view::npos;
}

enum class Fault { none, error, halve, corrupt };

Fault fault_for(std::string_view call, int descriptor) {
  if (workspaces < 2 || call != setting("FAULT_CALL") ||
      (descriptor >= 0 && !in_scratch(descriptor)))
    return Fault::none;
  const std::string_view kind = setting("FAULT_KIND");
  if (kind == "corrupt") return Fault::corrupt;
  if (++calls_seen != number_in("FAULT_NUMBER")) return Fault::none;
  constexpr std::string_view kNotice = "fault injected\n";
  if (::write(STDERR_FILENO, kNotice.data(), kNotice.size()) < 0) std::abort();
  while (kind == "hang") ::pause();
  if (kind == "short") return Fault::halve;
  errno = static_cast<int>(number_in("FAULT_KIND"));
  return Fault::error;
}

template <class Result, class... Arguments>
Result forward(const char* symbol, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, symbol))(arguments...);
}

template <class... Arguments>
int fail_or_forward(const char* call, const char* symbol, int descriptor, Arguments... arguments) {
  return fault_for(call, descriptor) == Fault::error
             ? -1
             : forward<int>(symbol, descriptor, arguments...);
}

}  // namespace

// Named by their symbols, so that they do not clash with the headers' declarations.
extern "C" {
ssize_t shim_pwrite(int file, const void* bytes, size_t size, off_t offset) __asm__("pwrite64");
ssize_t shim_pwritev(int file, const iovec* parts, int count, off_t offset) __asm__("pwritev64");
ssize_t shim_pread(int file, void* bytes, size_t size, off_t offset) __asm__("pread64");
int shim_fsync(int file) __asm__("fsync");
int shim_fdatasync(int file) __asm__("fdatasync");
int shim_range(int file, off_t offset, off_t size, unsigned flags) __asm__("sync_file_range");
int shim_open(int directory, const char* name, int flags, mode_t mode) __asm__("openat64");
int shim_rename(int directory, const char* from, int other, const char* to) __asm__("renameat");
int shim_unlink(int directory, const char* name, int flags) __asm__("unlinkat");
int shim_mkdir(int directory, const char* name, mode_t mode) __asm__("mkdirat");
int shim_submit(void* queue, long count, void* requests) __asm__("io_submit");
}

ssize_t shim_pwrite(int file, const void* bytes, size_t size, off_t offset) {
  const Fault fault = fault_for("pwrite", file);
  if (fault == Fault::error) return -1;
  // A kernel stops a direct write only at the edge of a block.
  constexpr size_t kBlockBytes = 4096;
  if (fault == Fault::halve && size > kBlockBytes) size = kBlockBytes;
  return forward<ssize_t>("pwrite64", file, bytes, size, offset);
}

ssize_t shim_pwritev(int file, const iovec* parts, int count, off_t offset) {
  const Fault fault = fault_for("pwritev", file);
  if (fault == Fault::error) return -1;
  return forward<ssize_t>("pwritev64", file, parts, fault == Fault::halve ? 1 : count, offset);
}

ssize_t shim_pread(int file, void* bytes, size_t size, off_t offset) {
  const Fault fault = fault_for("pread", file);
  if (fault == Fault::error) return -1;
  const auto got = forward<ssize_t>("pread64", file, bytes, size, offset);
  for (ssize_t at = 100; fault == Fault::corrupt && at < got; at += 4096)
    static_cast<unsigned char*>(bytes)[at] ^= 1U;
  return got;
}

int shim_fsync(int file) { return fail_or_forward("fsync", "fsync", file); }
int shim_fdatasync(int file) { return fail_or_forward("fdatasync", "fdatasync", file); }

int shim_range(int file, off_t offset, off_t size, unsigned flags) {
  return fail_or_forward("sync_file_range", "sync_file_range", file, offset, size, flags);
}

int shim_open(int directory, const char* name, int flags, mode_t mode) {
  return fail_or_forward("open", "openat64", directory, name, flags, mode);
}

int shim_rename(int directory, const char* from, int other, const char* to) {
  return fail_or_forward("rename", "renameat", directory, from, other, to);
}

int shim_unlink(int directory, const char* name, int flags) {
  return fail_or_forward("unlink", "unlinkat", directory, name, flags);
}

int shim_mkdir(int directory, const char* name, mode_t mode) {
  if (std::string_view(name) == "wal") ++workspaces;
  if (std::string_view(name).starts_with("walprobe-powercut")) workspaces = 2;
  return fail_or_forward("mkdir", "mkdirat", directory, name, mode);
}

int shim_submit(void* queue, long count, void* requests) {
  return fault_for("io_submit", -1) == Fault::error
             ? -errno
             : forward<int>("io_submit", queue, count, requests);
}
