#include "os/processes/users.hpp"

#include <grp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/text.hpp"
#include "os/processes/programs.hpp"

namespace walprobe::os {
namespace {

std::optional<std::string> ask_id(const char* question, const std::string& name) {
  const Process id(
      {.arguments = {find_program("id").value_or("/usr/bin/id"), question, "--", name}});
  if (id.wait(30s) != 0) return std::nullopt;
  return std::string(trim(id.output()));
}

}  // namespace

bool is_root() { return own_user() == 0; }

uid_t own_user() { return ::geteuid(); }

std::optional<Identity> find_user(const std::string& name) {
  const auto canonical = name.empty() ? std::nullopt : ask_id("-un", name);
  if (!canonical) return std::nullopt;
  const auto uid = parse_unsigned(ask_id("-u", *canonical).value_or(""));
  const auto gid = parse_unsigned(ask_id("-g", *canonical).value_or(""));
  if (!uid || !gid) return std::nullopt;
  Identity user{*canonical, static_cast<uid_t>(*uid), static_cast<gid_t>(*gid)};
  const std::string groups = ask_id("-G", *canonical).value_or("");
  for (const std::string_view word : words(groups)) {
    if (const auto group = parse_unsigned(word)) user.groups.push_back(static_cast<gid_t>(*group));
  }
  return user;
}

std::optional<uid_t> owner_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status.st_uid;
}

bool assume_identity(const Identity& user) {
  return ::setgroups(user.groups.size(), user.groups.data()) == 0 && ::setgid(user.gid) == 0 &&
         ::setuid(user.uid) == 0;
}

// Only the kernel knows what ACLs, security modules and file servers will allow.
bool can_reach(const Identity& user, const std::string& path) {
  const pid_t child = checked("fork", path, ::fork);
  if (child == 0) ::_exit(assume_identity(user) && ::access(path.c_str(), X_OK) == 0 ? 0 : 1);
  int status = 0;
  checked("waitpid", path, [&] { return ::waitpid(child, &status, 0); });
  return status == 0;
}

bool can_act_as(const Identity& user) {
  const Descriptor file(
      checked("memfd_create", "this process", [] { return ::memfd_create("", MFD_CLOEXEC); }));
  return ::fchown(file.get(), user.uid, user.gid) == 0 && can_reach(user, "/");
}

void let_through(const PosixDirectory& directory, const Identity& user) {
  constexpr auto kSameOwner = static_cast<uid_t>(-1);
  const int descriptor = directory.descriptor();
  checked("chown", directory.path(), [&] { return ::fchown(descriptor, kSameOwner, user.gid); });
  checked("chmod", directory.path(), [&] { return ::fchmod(descriptor, S_IRWXU | S_IXGRP); });
}

void hand_over(int descriptor, const std::string& path, const Identity& user) {
  checked("chown", path, [&] { return ::fchown(descriptor, user.uid, user.gid); });
}

}  // namespace walprobe::os
