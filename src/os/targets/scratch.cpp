#include "os/targets/scratch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/terminal/console.hpp"

namespace walprobe::os {
namespace {

constexpr std::string_view kScratchPrefix = "walprobe-scratch-";
constexpr std::size_t kScratchIdDigits = 16;

bool is_scratch_name(std::string_view name) {
  return name.starts_with(kScratchPrefix) &&
         name.size() == kScratchPrefix.size() + kScratchIdDigits &&
         name.find_first_not_of("0123456789abcdef", kScratchPrefix.size()) == std::string::npos;
}

// The proof of ownership is in the name and not the contents, so that it appears in one step.
std::string marker_name(const std::string& scratch) { return scratch + ".owner"; }

UsageError in_use(const std::string& path) {
  return {"another walprobe run is using " + path,
          "wait for it to end: two runs at once would distort each other's results"};
}

// A directory can only be read-locked, so take such a lock and then look for anyone else's. This
// sees other users' runs, writes nothing, and ends with the process however it dies. Where it is
// not supported, the lock on the marker still tells.
bool try_to_claim(const PosixDirectory& parent) {
  const auto request = [&](int command, short type) {
    constexpr off_t kOurByte = 0x77616C70;
    struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = kOurByte, .l_len = 1};
    return ::fcntl(parent.descriptor(), command, &lock) == 0 ? lock.l_type : short{F_UNLCK};
  };
  if (request(F_OFD_SETLK, F_RDLCK) == F_UNLCK || request(F_OFD_GETLK, F_WRLCK) == F_UNLCK)
    return true;
  request(F_OFD_SETLK, F_UNLCK);
  return false;
}

// Two runs that start together see each other. Both step back, each for a random time.
void claim(const PosixDirectory& parent) {
  constexpr int kTries = 8;
  for (int tries = 1; !try_to_claim(parent); ++tries) {
    if (tries == kTries) throw in_use(parent.path());
    system_clock().sleep_for(1us * (fresh_seed() % 5000));
  }
}

bool locked_by_another(const PosixFile& marker) {
  return ::flock(marker.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool is_own_directory(const PosixDirectory& parent, const std::string& name) {
  struct stat status{};
  if (::fstatat(parent.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
  return S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

// The marker goes last, so that a kill at any moment leaves either the proof or an empty directory.
void erase_scratch(PosixDirectory& parent, PosixDirectory& scratch, const std::string& name) {
  for (const std::string& entry : scratch.list()) {
    if (entry != marker_name(name)) scratch.remove_tree(entry);
  }
  scratch.remove_tree(marker_name(name));
  parent.remove_empty_directory(name);
}

[[noreturn]] void refuse_directory(const std::string& path, const IoError& error) {
  switch (error.code()) {
    case ENOENT:
      throw UsageError(path + " does not exist",
                       "create it, or name a directory on the disk to test");
    case ENOTDIR:
      throw UsageError(path + " is not a directory", "name a directory on the disk to test");
    case EROFS:
      throw UsageError(path + " is on a read-only file system", "mount it read-write");
    case EACCES:
    case EPERM:
      throw UsageError("no permission to write in " + path,
                       "run as its owner, or name a directory of your own on the same disk");
    case ELOOP:
    case ENAMETOOLONG:
      throw UsageError(error.what(), "check the path");
    default:
      throw error;
  }
}

}  // namespace

PosixDirectory open_writable_directory(const std::string& path) {
  try {
    PosixDirectory directory(path);
    checked("access", path,
            [&] { return ::faccessat(directory.descriptor(), ".", W_OK | X_OK, AT_EACCESS); });
    return directory;
  } catch (const IoError& error) {
    refuse_directory(path, error);
  }
}

ScratchDirectory::ScratchDirectory(const std::string& parent)
    : parent_(open_writable_directory(parent)),
      name_(fmt::format("{}{:016x}", kScratchPrefix, fresh_seed())) {
  claim(parent_);
  sweep();
  try {
    create();
  } catch (const IoError& error) {
    if (directory_) remove();
    if (error.code() == ENOENT) throw UsageError(error.what(), "name a directory on a real disk");
    // We may write in the parent, so it is the volume that keeps us out of our own directory.
    if (error.code() == EACCES) throw;
    refuse_directory(parent, error);
  }
}

ScratchDirectory::~ScratchDirectory() {
  try {
    remove();
  } catch (const std::exception& error) {
    warn(error.what());
    warn("scratch files are left; the next run on this directory removes them");
  }
}

void ScratchDirectory::remove() {
  if (!directory_) return;
  marker_.reset();  // NFS cannot remove a directory while a file in it is open.
  erase_scratch(parent_, *directory_, name_);
  directory_.reset();
}

void ScratchDirectory::create() {
  directory_ = parent_.make_directory(name_);
  if (!directory_->list().empty()) {
    directory_.reset();
    throw UsageError(
        "someone replaced " + parent_.path_of(name_) + " while walprobe was creating it",
        "name a directory that others cannot write in");
  }
  marker_ = directory_->open_file(marker_name(name_), {.access = Access::create});
  if (locked_by_another(*marker_)) throw in_use(parent_.path());
}

void ScratchDirectory::sweep() {
  for (const std::string& name : parent_.list()) {
    if (!is_scratch_name(name) || !is_own_directory(parent_, name)) continue;
    PosixDirectory leftover = parent_.open_directory(name);
    const std::vector<std::string> entries = leftover.list();
    const bool marked = std::ranges::binary_search(entries, marker_name(name));
    if (marked && locked_by_another(leftover.open_file(marker_name(name), {}))) {
      throw in_use(parent_.path());
    }
    if (marked || entries.empty()) erase_scratch(parent_, leftover, name);
  }
}

}  // namespace walprobe::os
