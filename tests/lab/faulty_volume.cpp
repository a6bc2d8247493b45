// usage: faulty_volume FAULT BACKING_DIRECTORY MOUNT_POINT
// A FUSE file system that passes everything through, but for one planted fault.
#define FUSE_USE_VERSION 31
#include <fcntl.h>
#include <fuse.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kCacheTime = std::chrono::milliseconds(200);

struct Cached {
  Clock::time_point until;
  off_t size = 0;
  std::string bytes;
};

std::string fault;
std::map<std::string, Cached> sizes;
std::map<std::pair<std::uint64_t, off_t>, Cached> pages;
std::map<std::string, Clock::time_point> absent_until;
std::map<ino_t, int> opens;

std::string here(const char* path) { return std::string(".") + path; }
int outcome(long result) { return result < 0 ? -errno : static_cast<int>(result); }
int file_of(const fuse_file_info* info) { return static_cast<int>(info->fh); }

ino_t inode_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

bool is_open(const char* path) {
  struct stat status{};
  return lstat(here(path).c_str(), &status) == 0 && opens[status.st_ino] > 0;
}

int give_to_caller(const char* path) {
  return outcome(lchown(here(path).c_str(), fuse_get_context()->uid, fuse_get_context()->gid));
}

int get_attributes(const char* path, struct stat* status, fuse_file_info* info) {
  if (path == nullptr) return outcome(fstat(file_of(info), status));
  if (absent_until[path] > Clock::now()) return -ENOENT;
  if (lstat(here(path).c_str(), status) != 0) return -errno;
  if (fault == "stale_size" && S_ISREG(status->st_mode)) {
    Cached& cached = sizes[path];
    if (cached.until < Clock::now()) cached = {Clock::now() + kCacheTime, status->st_size, ""};
    status->st_size = cached.size;
  }
  return 0;
}

int open_file(const char* path, mode_t mode, fuse_file_info* info) {
  const int file = open(here(path).c_str(), info->flags & ~O_DIRECT, mode);
  if (file < 0) return -errno;
  info->fh = static_cast<std::uint64_t>(file);
  info->direct_io = fault == "stale_bytes" ? 1 : 0;
  ++opens[inode_of(file)];
  return (info->flags & O_CREAT) != 0 ? give_to_caller(path) : 0;
}

int read_file(const char* /*path*/, char* into, size_t bytes, off_t offset, fuse_file_info* info) {
  Cached uncached;
  Cached& cached = fault == "stale_bytes" ? pages[{info->fh, offset}] : uncached;
  if (cached.until > Clock::now()) return static_cast<int>(cached.bytes.copy(into, bytes));
  const int got = outcome(pread(file_of(info), into, bytes, offset));
  if (got > 0) cached = {Clock::now() + kCacheTime, 0, {into, static_cast<size_t>(got)}};
  return got;
}

int rename_file(const char* from, const char* to, unsigned /*flags*/) {
  if (fault == "busy_rename" && (is_open(from) || is_open(to))) return -EBUSY;
  if (fault == "late_name") absent_until[to] = Clock::now() + kCacheTime;
  return outcome(rename(here(from).c_str(), here(to).c_str()));
}

int list(const char* path, void* into, fuse_fill_dir_t add, off_t /*offset*/,
         fuse_file_info* /*info*/, fuse_readdir_flags /*flags*/) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(here(path), error))
    add(into, entry.path().filename().c_str(), nullptr, 0, {});
  return -error.value();
}

void add_name_operations(fuse_operations& on) {
  on.getattr = get_attributes;
  on.readdir = list;
  on.rename = rename_file;
  on.mkdir = [](const char* path, mode_t mode) {
    return mkdir(here(path).c_str(), mode) == 0 ? give_to_caller(path) : -errno;
  };
  on.rmdir = [](const char* path) { return outcome(rmdir(here(path).c_str())); };
  on.unlink = [](const char* path) {
    return fault == "busy_unlink" && is_open(path) ? -EBUSY : outcome(unlink(here(path).c_str()));
  };
  on.chmod = [](const char* path, mode_t mode, fuse_file_info*) {
    return outcome(chmod(here(path).c_str(), mode));
  };
  on.chown = [](const char* path, uid_t user, gid_t group, fuse_file_info*) {
    return outcome(lchown(here(path).c_str(), user, group));
  };
  on.statfs = [](const char*, struct statvfs* space) { return outcome(statvfs(".", space)); };
}

// It has no links and no fallocate, which the server can do without.
void add_file_operations(fuse_operations& on) {
  on.create = open_file;
  on.open = [](const char* path, fuse_file_info* info) { return open_file(path, 0, info); };
  on.read = read_file;
  on.write = [](const char*, const char* from, size_t bytes, off_t offset, fuse_file_info* info) {
    return outcome(pwrite(file_of(info), from, bytes, offset));
  };
  on.truncate = [](const char* path, off_t size, fuse_file_info* info) {
    if (fault == "idle_truncate") return 0;
    return outcome(info != nullptr ? ftruncate(file_of(info), size)
                                   : truncate(here(path).c_str(), size));
  };
  on.fsync = [](const char*, int, fuse_file_info* info) { return outcome(fsync(file_of(info))); };
  on.release = [](const char*, fuse_file_info* info) {
    --opens[inode_of(file_of(info))];
    return outcome(close(file_of(info)));
  };
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4 || chdir(arguments[2]) != 0) return 2;
  fault = arguments[1];
  umask(0);
  fuse_operations on{};
  on.init = [](fuse_conn_info*, fuse_config* config) -> void* {
    config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
    config->hard_remove = fault.starts_with("busy") ? 1 : 0;
    return nullptr;
  };
  add_name_operations(on);
  add_file_operations(on);
  std::string option = "-oallow_other,default_permissions";
  std::array<char*, 2> options{arguments[0], option.data()};
  fuse_args parsed = FUSE_ARGS_INIT(2, options.data());
  fuse* volume = fuse_new(&parsed, &on, sizeof on, nullptr);
  if (volume == nullptr || fuse_mount(volume, arguments[3]) != 0) return 3;
  return fuse_loop(volume);
}
