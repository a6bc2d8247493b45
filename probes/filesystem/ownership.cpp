// The server starts only in a directory that belongs to its user, and is closed to others.
#include <fmt/format.h>
#include <sys/stat.h>

#include "os/files/file_checks.hpp"
#include "os/processes/programs.hpp"
#include "os/processes/second_process.hpp"
#include "os/processes/users.hpp"
#include "probes/filesystem/checks.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kClusterName = "cluster";
constexpr const char* kConfigName = "cluster/postgresql.conf";

// For root, who may not run a server. Null if root cannot act as that user, whatever the volume.
std::optional<os::Identity> likely_server_user(const RunOptions& options, const std::string& path) {
  constexpr uid_t kNobody = 65534;
  if (!os::is_root()) return std::nullopt;
  auto user =
      os::find_program("id") ? os::find_user(options.user.value_or("postgres")) : std::nullopt;
  if (!user || user->uid == 0) {
    const uid_t owner = os::owner_of(path).value_or(0);
    const uid_t id = owner != 0 ? owner : kNobody;
    user = os::Identity{std::to_string(id), id, id};
  }
  return os::can_act_as(*user) ? user : std::nullopt;
}

bool may_write_in(const os::PosixDirectory& directory, const os::Identity& user) {
  try {
    os::SecondProcess(directory, user).require_write_access();
    return true;
  } catch (const IoError& error) {
    if (error.code() != EACCES && error.code() != EPERM) throw;
    return false;
  }
}

// Returns whether the user can now work in `home`.
bool give_to(const os::Identity& user, os::PosixDirectory& home, const std::string& path,
             Checklist& list) {
  FilesystemCheck& check = list.attempt("chown", [&]() -> Fault {
    os::hand_over(home.descriptor(), home.path(), user);
    if (may_write_in(home, user)) return std::nullopt;
    return "user " + user.name + " cannot write in a directory that root gave to it";
  });
  if (check.passed) return true;
  // Nothing need be given to a user who can make its own directory, as on NFS with root_squash.
  if (!may_write_in(os::PosixDirectory(path), user)) return false;
  try {
    if (!may_write_in(home, user)) os::open_to_all(home);
  } catch (const IoError& error) {
    if (error.code() == EIO) throw;
  }
  return check.tolerated = may_write_in(home, user);
}

// As initdb and the postmaster do it.
void make_data_directory(os::SecondProcess& server, uid_t user, bool holds_data, Checklist& list) {
  const auto for_data_only = [&](const char* name, const std::function<Fault()>& trial) {
    FilesystemCheck& check = list.attempt(name, trial);
    check.tolerated = !check.passed && !holds_data;
  };
  const auto make = [&] {
    server.make_directory(kClusterName);
    return Fault{};
  };
  if (!list.attempt("mkdir", make).passed) return;
  for_data_only("owner", [&]() -> Fault {
    const uid_t owner = server.owner_of(kClusterName);
    if (owner == user) return std::nullopt;
    return fmt::format("a directory that user {} makes belongs to user {}", user, owner);
  });
  const auto create = [&] {
    server.open(kConfigName, os::Access::create);
    server.close();
    return Fault{};
  };
  const bool has_file = list.attempt("creating_a_file", create).passed;
  for_data_only("chmod", [&] {
    server.change_mode(kClusterName, S_IRWXU);
    if (has_file) server.change_mode(kConfigName, S_IRUSR | S_IWUSR);
    return Fault{};
  });
  for_data_only("mode", [&]() -> Fault {
    const mode_t mode = server.mode_of(kClusterName);
    if ((mode & (S_IWGRP | S_IRWXO)) == 0) return std::nullopt;
    return fmt::format("a directory keeps the mode {:04o}, and the server needs 0700 or 0750",
                       mode);
  });
  // Where root is squashed, only the user can remove these.
  list.attempt("unlink", [&] {
    if (has_file) server.remove(kConfigName);
    server.remove(kClusterName);
    return Fault{};
  });
}

}  // namespace

void check_ownership(Checklist& list, const RunOptions& options, const std::string& path,
                     bool holds_data) {
  os::PosixDirectory home = list.scratch().make_directory("home");
  const std::optional<os::Identity> user = likely_server_user(options, path);
  if (user && !give_to(*user, home, path, list)) return;
  os::SecondProcess server(home, user);
  make_data_directory(server, user ? user->uid : os::own_user(), holds_data, list);
}

}  // namespace walprobe::probes
