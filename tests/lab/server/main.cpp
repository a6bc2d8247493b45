// lab_disk MOUNT_POINT BYTES NAMESPACE: serves one file through FUSE, with the timing of a Drive.
//
// Standard input is a socket to the fixture, and the program ends when that closes. One thread
// takes requests and answers each when it is due, so commands queue as they do in a device.
#define FUSE_USE_VERSION 34
#include <fcntl.h>
#include <fuse_lowlevel.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <system_error>

#include "tests/lab/server/awake.hpp"
#include "tests/lab/server/drive.hpp"

namespace lab {
namespace {

constexpr fuse_ino_t image_inode = 2;
constexpr double attribute_seconds = 3600;

enum class Operation { read, write, flush };

struct Pending {
  fuse_req_t request;
  Operation operation;
  Extent extent;
  Outcome outcome;
};

struct Server {
  Drive drive;
  std::multimap<Clock::time_point, Pending> queue;

  void enqueue(const Pending& pending) { queue.emplace(pending.outcome.due, pending); }
};

Server& server_of(fuse_req_t request) { return *static_cast<Server*>(fuse_req_userdata(request)); }

struct stat attributes(fuse_req_t request, fuse_ino_t inode) {
  struct stat status{};
  status.st_ino = inode;
  status.st_nlink = 1;
  status.st_mode = inode == image_inode ? S_IFREG | 0600 : S_IFDIR | 0755;
  if (inode == image_inode) {
    status.st_size = static_cast<off_t>(server_of(request).drive.store().size());
  }
  return status;
}

void on_init(void*, fuse_conn_info* connection) {
  // As deep as the loop device's own queue.
  connection->max_background = 256;
  connection->congestion_threshold = 256;
  connection->want &= ~unsigned{FUSE_CAP_SPLICE_READ};
}

void on_lookup(fuse_req_t request, fuse_ino_t, const char* name) {
  if (std::strcmp(name, image_name) != 0) {
    fuse_reply_err(request, ENOENT);
    return;
  }
  const fuse_entry_param entry{.ino = image_inode,
                               .attr = attributes(request, image_inode),
                               .attr_timeout = attribute_seconds,
                               .entry_timeout = attribute_seconds};
  fuse_reply_entry(request, &entry);
}

void on_getattr(fuse_req_t request, fuse_ino_t inode, fuse_file_info*) {
  const struct stat status = attributes(request, inode);
  fuse_reply_attr(request, &status, attribute_seconds);
}

void on_open(fuse_req_t request, fuse_ino_t, fuse_file_info* file) {
  file->direct_io = 1;
  fuse_reply_open(request, file);
}

void on_read(fuse_req_t request, fuse_ino_t, size_t bytes, off_t offset, fuse_file_info*) {
  Server& server = server_of(request);
  const Extent extent{static_cast<std::uint64_t>(offset), bytes};
  server.enqueue({request, Operation::read, extent, server.drive.read(extent, Clock::now())});
}

void on_write(fuse_req_t request, fuse_ino_t, const char* data, size_t bytes, off_t offset,
              fuse_file_info*) {
  Server& server = server_of(request);
  const Extent extent{static_cast<std::uint64_t>(offset), bytes};
  server.enqueue({request, Operation::write, extent,
                  server.drive.write(extent.offset, {data, bytes}, Clock::now())});
}

void on_fsync(fuse_req_t request, fuse_ino_t, int, fuse_file_info*) {
  Server& server = server_of(request);
  server.enqueue({request, Operation::flush, {}, server.drive.flush(Clock::now())});
}

void answer(Drive& drive, const Pending& pending) {
  if (!drive.complete(pending.outcome)) {
    fuse_reply_err(pending.request, EIO);
  } else if (pending.operation == Operation::read) {
    const auto data = drive.store().read(pending.extent);
    fuse_reply_buf(pending.request, data.data(), data.size());
  } else if (pending.operation == Operation::write) {
    fuse_reply_write(pending.request, pending.extent.bytes);
  } else {
    fuse_reply_err(pending.request, 0);
  }
}

// Returns how long to sleep before the next answer.
Duration answer_due(Server& server) {
  // Going to sleep and waking takes about this long, so a shorter wait is spent awake.
  constexpr std::chrono::microseconds shortest_sleep{25};
  while (!server.queue.empty()) {
    const auto first = server.queue.begin();
    const Duration wait = server.drive.release_time(first->second.outcome) - Clock::now();
    if (wait > shortest_sleep) return wait;
    if (wait > Duration{}) continue;
    answer(server.drive, first->second);
    server.queue.erase(first);
  }
  return std::chrono::hours{1};
}

// False once the fixture has gone.
bool obey_fixture(Server& server) {
  Request request;
  if (::recv(STDIN_FILENO, &request, sizeof request, 0) != sizeof request) return false;
  const Counters counters = server.drive.obey(request, Clock::now());
  return ::send(STDIN_FILENO, &counters, sizeof counters, MSG_NOSIGNAL) == sizeof counters;
}

void serve(Server& server, fuse_session* session) {
  fuse_buf buffer{};
  std::array<pollfd, 2> inputs{{{fuse_session_fd(session), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
  while (fuse_session_exited(session) == 0) {
    const auto wait = answer_due(server).count();
    const timespec timeout{wait / std::nano::den, wait % std::nano::den};
    if (::ppoll(inputs.data(), inputs.size(), &timeout, nullptr) <= 0) continue;
    if (inputs[1].revents != 0 && !obey_fixture(server)) return;
    if (inputs[0].revents != 0 && fuse_session_receive_buf(session, &buffer) > 0) {
      fuse_session_process_buf(session, &buffer);
    }
  }
}

// Each of these improves the timing on a busy machine, and the disk works without them.
void keep_good_time() {
  const sched_param priority{.sched_priority = 10};
  ::sched_setscheduler(0, SCHED_FIFO, &priority);
  ::prctl(PR_SET_TIMERSLACK, 1, 0, 0, 0);
  // Memory reclaim must not wait for writeback to the disk that this process is.
  ::prctl(PR_SET_IO_FLUSHER, 1, 0, 0, 0);
}

int mount_and_serve(const char* mount_point, std::uint64_t bytes, const char* outer_namespace) {
  Server server{.drive = Drive{bytes, Clock::now()}};
  const fuse_lowlevel_ops operations{.init = on_init,
                                     .lookup = on_lookup,
                                     .getattr = on_getattr,
                                     .open = on_open,
                                     .read = on_read,
                                     .write = on_write,
                                     .fsync = on_fsync};
  fuse_args arguments{};
  fuse_opt_add_arg(&arguments, "lab_disk");
  fuse_opt_add_arg(&arguments, "-oallow_other,default_permissions");
  fuse_session* session = fuse_session_new(&arguments, &operations, sizeof operations, &server);
  if (session == nullptr || fuse_session_mount(session, mount_point) != 0) return 1;
  // The last process to leave a namespace unmounts what is in it. Were that this one, it would
  // wait for ever for its own answer to the final flush.
  if (::setns(::open(outer_namespace, O_RDONLY), CLONE_NEWNS) != 0) {
    throw std::system_error{errno, std::generic_category(), "leave the lab's mount namespace"};
  }
  // Ctrl-C is for the user of the disk, which may need it to clean up. A new session would
  // be a scheduling group of its own, in which the idlers had a full share of the processors.
  ::setpgid(0, 0);
  const auto idlers = keep_processors_awake();
  keep_good_time();
  serve(server, session);
  return 0;
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) try {
  if (argc == 4) return lab::mount_and_serve(argv[1], std::stoull(argv[2]), argv[3]);
  std::cerr << "lab_disk is started by the tests; to use a model by hand, see lab_run\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "lab_disk: " << error.what() << '\n';
  return 1;
}
