#include "os/processes/second_process.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/invariant.hpp"
#include "os/processes/blocked_calls.hpp"
#include "os/processes/users.hpp"

namespace walprobe::os {

// The child is a copy of this program, so a function's address means the same there. It is forked
// from a program with threads, so it only makes system calls.
struct SecondProcess::Request {
  struct Open {
    int directory = -1;
    int file = -1;
  };
  using Name = std::array<char, 48>;

  std::int64_t (*call)(Open& open, const Request& request) = nullptr;  // -1 and errno on failure.
  Name name{};
  Name other_name{};
  std::uint64_t number = 0;
  std::byte fill{};

  off_t offset() const { return static_cast<off_t>(number * kPageBytes); }
};

namespace {

using FileRequest = SecondProcess::Request;
using OpenFiles = FileRequest::Open;

FileRequest::Name fixed_name(const std::string& name) {
  FileRequest::Name fixed{};
  invariant(name.size() < fixed.size());
  std::ranges::copy(name, fixed.begin());
  return fixed;
}

[[noreturn]] void serve_requests(int channel, int directory, const std::optional<Identity>& user) {
  const int refusal = !user || assume_identity(*user) ? 0 : errno;
  OpenFiles open{directory};
  FileRequest request;
  // Signals are for the parent, whose end closes the channel.
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  while (::recv(channel, &request, sizeof request, 0) == sizeof request) {
    std::int64_t answer = refusal != 0 ? -1 : request.call(open, request);
    if (answer < 0) answer = -(refusal != 0 ? refusal : errno);
    if (::send(channel, &answer, sizeof answer, MSG_NOSIGNAL) < 0) break;
  }
  ::_exit(0);
}

template <auto member>
std::int64_t stat_member(OpenFiles& open, const FileRequest& request) {
  struct stat status{};
  if (::fstatat(open.directory, request.name.data(), &status, AT_SYMLINK_NOFOLLOW) != 0) return -1;
  return status.*member;
}

std::int64_t seek_to_end(OpenFiles& open, const FileRequest& request) {
  off_t end = 0;
  for (std::uint64_t times = 0; times <= request.number && end >= 0; ++times)
    end = ::lseek(open.file, 0, SEEK_END);
  return end;
}

}  // namespace

SecondProcess::SecondProcess(const PosixDirectory& directory, const std::optional<Identity>& user)
    : directory_(directory.path()) {
  std::array<int, 2> ends{};
  checked("socketpair", "this process",
          [&] { return ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()); });
  channel_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  id_ = checked("fork", "this process", ::fork);
  if (id_ != 0) return;
  channel_ = Descriptor();
  serve_requests(childs_end.get(), directory.descriptor(), user);
}

SecondProcess::~SecondProcess() {
  ::shutdown(channel_.get(), SHUT_RDWR);
  const InCall in_call("close", directory_);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void SecondProcess::send(const Request& request) {
  checked("send", "a second process",
          [&] { return ::send(channel_.get(), &request, sizeof request, MSG_NOSIGNAL); });
}

std::uint64_t SecondProcess::receive(const char* call, const std::string& name) {
  const std::string path = directory_ + "/" + name;
  const InCall in_call(call, path);
  std::int64_t answer = -EPIPE;
  checked("recv", "a second process",
          [&] { return ::recv(channel_.get(), &answer, sizeof answer, 0); });
  if (answer < 0) throw IoError(static_cast<int>(-answer), call, path);
  return static_cast<std::uint64_t>(answer);
}

std::uint64_t SecondProcess::ask(const char* call, const Request& request) {
  send(request);
  return receive(call, request.name[0] != 0 ? request.name.data() : open_name_);
}

void SecondProcess::require_write_access() {
  ask("access", {[](OpenFiles& open, const Request&) -> std::int64_t {
        return ::faccessat(open.directory, ".", W_OK | X_OK, 0);
      }});
}

void SecondProcess::make_directory(const std::string& name) {
  ask("mkdir", {[](OpenFiles& open, const Request& request) -> std::int64_t {
                  return ::mkdirat(open.directory, request.name.data(), S_IRWXU);
                },
                fixed_name(name)});
}

void SecondProcess::change_mode(const std::string& name, mode_t mode) {
  ask("chmod", {[](OpenFiles& open, const Request& request) -> std::int64_t {
                  return ::fchmodat(open.directory, request.name.data(),
                                    static_cast<mode_t>(request.number), 0);
                },
                fixed_name(name),
                {},
                mode});
}

mode_t SecondProcess::mode_of(const std::string& name) {
  return static_cast<mode_t>(ask("stat", {stat_member<&stat::st_mode>, fixed_name(name)})) &
         ACCESSPERMS;
}

uid_t SecondProcess::owner_of(const std::string& name) {
  return static_cast<uid_t>(ask("stat", {stat_member<&stat::st_uid>, fixed_name(name)}));
}

void SecondProcess::rename(const std::string& from, const std::string& to) {
  ask("rename", {[](OpenFiles& open, const Request& request) -> std::int64_t {
                   return ::renameat(open.directory, request.name.data(), open.directory,
                                     request.other_name.data());
                 },
                 fixed_name(from), fixed_name(to)});
}

void SecondProcess::remove(const std::string& name) {
  ask("unlink", {[](OpenFiles& open, const Request& request) -> std::int64_t {
                   if (::unlinkat(open.directory, request.name.data(), 0) == 0) return 0;
                   return ::unlinkat(open.directory, request.name.data(),
                                     errno == EISDIR ? AT_REMOVEDIR : 0);
                 },
                 fixed_name(name)});
}

void SecondProcess::open(const std::string& name, Access access) {
  close();
  ask("open", {[](OpenFiles& open, const Request& request) -> std::int64_t {
                 return open.file = ::openat(open.directory, request.name.data(),
                                             static_cast<int>(request.number), 0600);
               },
               fixed_name(name),
               {},
               static_cast<std::uint64_t>(open_flags({.access = access}) | O_NOFOLLOW)});
  open_name_ = name;
}

void SecondProcess::close() {
  ask("close", {[](OpenFiles& open, const Request&) -> std::int64_t {
        return open.file < 0 ? 0 : ::close(std::exchange(open.file, -1));
      }});
}

std::uint64_t SecondProcess::size() { return ask("lseek", {seek_to_end}); }

void SecondProcess::ask_size_during(const std::function<void()>& work) {
  constexpr std::uint64_t kTimes = 8;
  send({.call = seek_to_end, .number = kTimes});
  work();
  receive("lseek", open_name_);
}

void SecondProcess::fill_page(std::uint64_t page, std::byte with) {
  require_room_to_write(kPageBytes);
  const auto write = [](OpenFiles& open, const Request& request) -> std::int64_t {
    std::array<std::byte, kPageBytes> bytes;
    bytes.fill(request.fill);
    // After a short write, the next one gives the reason.
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t written = ::pwrite(open.file, bytes.data() + done, bytes.size() - done,
                                       request.offset() + static_cast<off_t>(done));
      if (written == 0) errno = ENOSPC;
      if (written <= 0) return -1;
      done += static_cast<std::size_t>(written);
    }
    return 0;
  };
  ask("pwrite", {.call = write, .number = page, .fill = with});
  count_bytes_written(kPageBytes);
}

bool SecondProcess::is_page_filled(std::uint64_t page, std::byte with) {
  const auto count = [](OpenFiles& open, const Request& request) -> std::int64_t {
    std::array<std::byte, kPageBytes> bytes;
    const ssize_t got = ::pread(open.file, bytes.data(), bytes.size(), request.offset());
    return got < 0 ? -1 : std::count(bytes.begin(), bytes.begin() + got, request.fill);
  };
  return ask("pread", {.call = count, .number = page, .fill = with}) == kPageBytes;
}

}  // namespace walprobe::os
